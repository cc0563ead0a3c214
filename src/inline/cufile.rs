//! The one inline function of `cufile.h`.

use std::ffi::{CStr, c_char};

use crate::tables::LINE;

/// `cufileop_status_error`: the text of a `CUfileOpError`. Programs print and match these, so they
/// are the ones that the C function returns.
pub fn status_text(status: i32) -> *const c_char {
    text(status).unwrap_or(c"unknown cufile error").as_ptr()
}

fn text(status: i32) -> Option<&'static CStr> {
    // The last code only marks the end of the list, which grew with CUDA 13.
    let last = if LINE.starts_with("12.") { 5039 } else { 5050 };
    Some(match status {
        _ if status > last => return None,
        _ if status == last => c"GPUDirect Storage Max Error",
        0 => c"cufile success",
        5001 => c"nvidia-fs driver is not loaded. Set allow_compat_mode to true in cufile.json file to enable compatible mode",
        5002 => c"invalid property",
        5003 => c"property range error",
        5004 => c"nvidia-fs driver version mismatch",
        5005 => c"nvidia-fs driver version read error",
        5006 => c"driver shutdown in progress",
        5007 => c"GPUDirect Storage not supported on current platform",
        5008 => c"GPUDirect Storage not supported on current file",
        5009 => c"GPUDirect Storage not supported on current GPU",
        5010 => c"nvidia-fs driver ioctl error",
        5011 => c"CUDA Driver API error",
        5012 => c"invalid device pointer",
        5013 => c"invalid pointer memory type",
        5014 => c"pointer range exceeds allocated address range",
        5015 => c"cuda context mismatch",
        5016 => c"access beyond maximum pinned size",
        5017 => c"access beyond mapped size",
        5018 => c"unsupported file type",
        5019 => c"unsupported file open flags",
        5020 => c"fd direct IO not set",
        5022 => c"invalid arguments",
        5023 => c"device pointer already registered",
        5024 => c"device pointer lookup failure",
        5025 => c"driver or file access error",
        5026 => c"driver is already open",
        5027 => c"file descriptor is not registered",
        5028 => c"file descriptor is already registered",
        5029 => c"GPU device not found",
        5030 => c"internal error",
        5031 => c"failed to obtain new file descriptor",
        5033 => c"NVFS driver initialization error",
        5034 => c"GPUDirect Storage disabled by config on current file",
        5035 => c"failed to submit batch operation",
        5036 => c"failed to allocate pinned GPU Memory",
        5037 => c"queue full for batch operation",
        5038 => c"cuFile stream operation not supported",
        5039 => c"batch setup internal error - retry later",
        5040 => c"batch submit internal error - retry later",
        5041 => c"batch get status internal error - retry later",
        5042 => c"batch cancel internal error - retry later",
        5043 => c"cufile no memory error - retry later",
        5044 => c"cufile io error",
        5045 => c"cufile buf registration error",
        5046 => c"cufile hash operation error",
        5047 => c"cufile invalid context error",
        5048 => c"nvfs internal driver error",
        5049 => c"compat mode off error",
        _ => return None,
    })
}
