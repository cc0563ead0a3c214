//! The body of a native that calls something. Natives of one shape share it.

use ferrule_model::{CType, Call, Implementation, Origin};
use ferrule_records::{Arg, Function, Passing, Returns};

use crate::rules;

/// A function with an output gets a quick thunk only if it has at most this many arguments. With
/// more, the time saved is not worth the time to compile it.
const FEW_ARGS: usize = 6;

/// The call's words as Java gives them. A struct or C++ result adds one, for the address to store it at.
pub fn words(call: &Call) -> Vec<String> {
    let words = call.args.iter().map(|arg| match arg.origin {
        Origin::This => "Pointer::word(Some(this))".to_owned(),
        Origin::Param { index, .. } => format!("a{index}.word()"),
        Origin::Fixed(value) => (value as u64).to_string(),
        Origin::Default(_) => "0".to_owned(),
    });
    let is_stored = matches!(call.result, CType::Struct(_)) || call.factory.is_some();
    words.chain(is_stored.then(|| "0".to_owned())).collect()
}

/// An expression that serves any call. `this` is an `Option<Pointer<'a>>`.
pub fn in_full(call: &Call, this: &str, caller: &str) -> String {
    format!(
        "Word::from_word(call::serve(env, id, {this}, &mut [{}], {caller}))",
        words(call).join(", ")
    )
}

/// A statement that returns early by way of `call::Quick`, if the function's arguments allow that.
pub fn quick(
    call: &Call,
    function: &Function,
    objects: &[Arg],
    this: &str,
    caller: &str,
) -> Option<String> {
    // The full path notes which `Pointer` each address in a new struct came from.
    let stores_address =
        function.assembles_struct() && objects.iter().any(|arg| arg.passing == Passing::Address);
    if !call.rules.is_empty() || stores_address {
        return None;
    }
    let (pointers, outputs): (Vec<&Arg>, Vec<_>) =
        objects.iter().partition(|arg| only_gives_address(arg));
    let mut words = words(call);
    let mut conditions = "let Some(quick) = Quick::of(env, id)".to_owned();
    for arg in pointers {
        let (lower, size) = match arg.passing {
            Passing::Reference | Passing::Receiver => ("reference", arg.size),
            Passing::Buffer => ("buffer", arg.element.size() as u32),
            _ => ("address", arg.size),
        };
        let slot = usize::from(arg.slot);
        conditions += &format!(" && let Some(w{slot}) = quick.{lower}({}, {size})", words[slot]);
        words[slot] = format!("w{slot}");
    }
    let allows = (!call.checks.is_empty())
        .then(|| format!("crate::natives::rules::{}", rules::quick_check(function.rules)));
    if let Some(allows) = &allows {
        // An address alone does not say where a buffer ends.
        if objects.iter().any(|arg| arg.passing == Passing::Buffer) {
            return None;
        }
        if outputs.is_empty() {
            conditions += &format!(" && {allows}(&[{}], None)", words.join(", "));
        }
    }
    let rest = format!("&mut [{}], {caller}", words.join(", "));
    let gives_primitive = matches!(function.returns, Returns::Void | Returns::Primitive);
    let is_plain_c =
        gives_primitive && matches!(call.callee, Implementation::Symbol(_)) && !call.throws;
    let result = match outputs[..] {
        [] if call.callee == Implementation::Boxed && gives_primitive => {
            conditions += " && let Some(quick) = quick.through_box(this)";
            format!("quick.call({rest})")
        }
        _ if call.callee == Implementation::Boxed => return None,
        [] if is_plain_c => format!("quick.call({rest})"),
        [] if gives_primitive && call.status.is_some() => format!("quick.call_watched({rest})"),
        [] if gives_primitive => format!("quick.call_guarded({rest})"),
        [] if function.returns == Returns::ReceiverOrView => {
            format!("quick.call_for_receiver(this, {rest})")
        }
        [] => format!("quick.call_and_lift({this}, {rest})"),
        [output] if is_plain_c && call.args.len() <= FEW_ARGS => {
            let start = with_output(output, allows.as_deref())?;
            conditions += &format!(" && let Some(result) = quick.{start}, {rest})");
            "result".to_owned()
        }
        _ => return None,
    };
    Some(format!("if {conditions} {{ return Word::from_word({result}); }} crate::cold_path();"))
}

/// Whether C gets just the address that the object holds. That is so of a buffer only if it is
/// direct: at a heap buffer, the quick path gives up.
fn only_gives_address(arg: &Arg) -> bool {
    use Passing::{Address, Buffer, Handle, Receiver, Reference};
    !arg.is_indirect && matches!(arg.passing, Handle | Address | Reference | Receiver | Buffer)
}

/// The start of the call that stages this argument, if there is one. `allows` runs the checks.
fn with_output(arg: &Arg, allows: Option<&str>) -> Option<String> {
    let place = (arg.slot, arg.index);
    match (arg.passing, arg.is_indirect) {
        (Passing::Array, false) => Some(format!(
            "call_with_array({place:?}, Element::{:?}, {}, {}",
            arg.element,
            arg.is_written,
            allows.unwrap_or("|_, _| true")
        )),
        (Passing::Handle | Passing::Address, true) if allows.is_none() => {
            Some(format!("call_with_table({place:?}, {}", arg.size))
        }
        _ => None,
    }
}
