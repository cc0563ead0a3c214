//! Checks of a kernel's arguments.
//!
//! A launch takes a table with the address of each argument's value, and CUDA copies as many bytes
//! from each as the parameter has. So values may share a block, and a table may have spare entries.

use super::inspection::{Address, Checked, Inspection, Stop, WORD, Words};
use crate::cuda::kernels::{self, Api, Kernel, Parameters};
use crate::jvm::error::{Kind, Result};
use crate::memory::checks::{Mistake, User};
use crate::natives::call::{Call, Slot};

/// The keys in a launch's `extra`.
const BUFFER_POINTER: u64 = 1;
const BUFFER_SIZE: u64 = 2;

/// A launch whose kernel and tables are arguments.
#[inline(always)]
pub fn direct(
    call: &Inspection,
    api: Api,
    kernel: Slot,
    table: Slot,
    extra: Option<Slot>,
) -> Checked {
    let kernel = Kernel { api, handle: call.word(kernel) };
    launch(call, kernel, call.address(table), extra.map(|extra| call.address(extra)))
}

/// `CUDA_KERNEL_NODE_PARAMS` or `cudaKernelNodeParams`
pub fn node(call: &Inspection, api: Api, node: Slot) -> Checked {
    described(call, api, call.words(call.address(node), node_words(api))?)
}

/// The words of a kernel node that [`described`] reads.
pub fn node_words(api: Api) -> u64 {
    if api == Api::Driver { 8 } else { 7 }
}

/// Both APIs' structs have a function, four words of dimensions and the tables. The driver's then
/// has a kernel, which it uses if the function is NULL.
pub fn described(call: &Inspection, api: Api, node: Words) -> Checked {
    let handle = if node.get(0) == 0 && api == Api::Driver { node.get(7) } else { node.get(0) };
    let (table, extra) = (node.member(5, "kernelParams"), node.member(6, "extra"));
    launch(call, Kernel { api, handle }, table, Some(extra))
}

/// `count` of `CUDA_LAUNCH_PARAMS` or `cudaLaunchParams`, one for each device.
pub fn on_each_device(call: &Inspection, api: Api, launches: Slot, count: Slot) -> Checked {
    const LAUNCH_WORDS: u64 = 7;
    let count = u64::from(call.word(count) as u32);
    let launches = call.words(call.address(launches), count * LAUNCH_WORDS)?;
    let (table, name) = if api == Api::Driver { (6, "kernelParams") } else { (4, "args") };
    for each in (0..count).map(|index| launches.part(index * LAUNCH_WORDS, LAUNCH_WORDS)) {
        launch(call, Kernel { api, handle: each.get(0) }, each.member(table, name), None)?;
    }
    Ok(())
}

/// The call may unload kernels, whose handles others can then get.
pub fn forget_kernels(call: &mut Call) -> Result<u64> {
    let result = call.proceed();
    kernels::forget_all();
    result
}

#[inline(always)]
fn launch(call: &Inspection, kernel: Kernel, table: Address, extra: Option<Address>) -> Checked {
    if table.value == 0 {
        return extra.filter(|extra| extra.value != 0).map_or(Ok(()), |extra| packed(call, extra));
    }
    match kernel.remembered_sizes() {
        Some(sizes) if first_fault(call, table, &sizes)?.is_none() => Ok(()),
        _ => ask_and_check(call, kernel, table),
    }
}

/// Only a fresh answer refuses: another library may have unloaded the kernel that had this handle.
#[cold]
fn ask_and_check(call: &Inspection, kernel: Kernel, table: Address) -> Checked {
    call.leave_quick_path()?;
    // SAFETY: the program is about to give this handle to the same API.
    let fault = match unsafe { kernel.ask_parameters() } {
        Parameters::Sizes(sizes) => first_fault(call, table, &sizes)?,
        Parameters::NeverTold => {
            let fault = device_entry(call, table)?;
            if fault.is_none() {
                kernel.remember_nothing_to_check();
            }
            fault
        }
        Parameters::NotNow => device_entry(call, table)?,
    };
    let Some(fault) = fault else { return Ok(()) };
    // SAFETY: as above.
    let name = unsafe { kernel.ask_name() };
    let kernel = name.map_or("the kernel".to_owned(), |name| format!("kernel {name}"));
    Err(fault.refuse(call, &kernel))
}

enum Fault {
    Table { mistake: Mistake, parameters: u64 },
    Missing { index: u64 },
    Value { index: u64, size: u32, mistake: Mistake },
}

#[inline(always)]
fn first_fault(call: &Inspection, table: Address, sizes: &[u32]) -> Checked<Option<Fault>> {
    let parameters = sizes.len() as u64;
    if let Some(mistake) = call.mistake(User::Host, table, parameters * WORD)? {
        return Ok(Some(Fault::Table { mistake, parameters }));
    }
    // SAFETY: the table is not NULL, and nothing is wrong with that many words of it.
    let table = unsafe { Words::new(table, parameters) };
    for (index, &size) in (0..).zip(sizes) {
        let value = table.entry(index);
        if value.value == 0 && size != 0 {
            return Ok(Some(Fault::Missing { index }));
        }
        if let Some(mistake) = call.mistake(User::Host, value, size.into())? {
            return Ok(Some(Fault::Value { index, size, mistake }));
        }
    }
    Ok(None)
}

/// With no sizes to go by, one thing is still wrong in any table: device memory among its leading
/// entries. Whatever else cannot be read may be a spare entry, and ends the search.
fn device_entry(call: &Inspection, table: Address) -> Checked<Option<Fault>> {
    let Some(Mistake::TooShort { room }) = call.mistake(User::Host, table, i64::MAX as u64)? else {
        return Ok(None);
    };
    let table = call.words(table, room / WORD)?;
    for index in (0..room / WORD).take_while(|&index| table.get(index) != 0) {
        match call.mistake(User::Host, table.entry(index), 1)? {
            Some(mistake @ Mistake::Device) => {
                return Ok(Some(Fault::Value { index, size: 1, mistake }));
            }
            Some(_) => break,
            None => {}
        }
    }
    Ok(None)
}

/// `extra` lists keys and values up to a NULL key. They give one buffer with all the arguments.
fn packed(call: &Inspection, extra: Address) -> Checked {
    let (mut buffer, mut bytes) = (None, 0);
    for key in (0..).step_by(2) {
        let value = || Checked::Ok(call.words(extra, key + 2)?.entry(key + 1));
        match call.words(extra, key + 1)?.get(key) {
            BUFFER_POINTER => buffer = Some(value()?),
            BUFFER_SIZE => bytes = call.words(value()?, 1)?.get(0),
            _ => break,
        }
    }
    buffer.map_or(Ok(()), |buffer| call.require(User::Host, buffer, bytes))
}

impl Fault {
    fn refuse(self, call: &Inspection, kernel: &str) -> Stop {
        let kind = match &self {
            Self::Missing { .. } => Kind::NullPointer,
            Self::Table { mistake, .. } | Self::Value { mistake, .. } => mistake.kind(),
        };
        let message = match self {
            Self::Table { mistake: Mistake::TooShort { room }, parameters } => format!(
                "{kernel} has {parameters} parameters, but the table ends before parameter {}; \
                 pass a PointerPointer with an entry for each",
                room / WORD
            ),
            Self::Table { mistake, .. } => format!("the table of arguments for {kernel} {mistake}"),
            Self::Missing { index } => format!(
                "the entry for parameter {index} of {kernel} is null or was closed; put an open \
                 pointer to the value there, even if the value is NULL"
            ),
            Self::Value { index, size, mistake } => {
                let problem = match mistake {
                    Mistake::TooShort { room } => format!(
                        "has {room} bytes, but the parameter has {size}; use a pointer of the \
                         parameter's type, such as a LongPointer for an address or a size_t"
                    ),
                    Mistake::Device => "is device memory, but must point to the value; for a \
                         device pointer d, put new LongPointer(new long[] {d.address()}) there"
                        .to_owned(),
                    Mistake::Freed => {
                        "was closed or freed; keep it open until the call returns".to_owned()
                    }
                    Mistake::Unreadable => "points to no memory of the host; put a pointer to the \
                         value there, and not the value itself"
                        .to_owned(),
                };
                format!("the entry for parameter {index} of {kernel} {problem}")
            }
        };
        call.refuse(kind, message)
    }
}
