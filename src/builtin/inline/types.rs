//! Types as the natives' names and signatures spell them.

#![allow(non_camel_case_types)]

use half::{bf16, f16};

pub type c_byte = i8;
/// Signed on every target: the conversions named `char` return `signed char`.
pub type c_char = i8;
pub type c_uchar = u8;
pub type c_short = i16;
pub type c_ushort = u16;
pub type c_int = i32;
pub type c_uint = u32;
pub type c_long = i64;
pub type c_ll = i64;
pub type c_ull = u64;
pub type c_float = f32;
pub type c_double = f64;

// As the conversion operators' names spell them.
pub type JavaByte = i8;
pub type JavaShort = i16;
pub type JavaInt = i32;
pub type JavaFloat = f32;
/// That operator gives C's `long`, which is narrower than Java's on Windows.
pub struct JavaLong;

pub type uint3 = [u32; 3];

pub type __half = f16;
pub type __nv_bfloat16 = bf16;
/// Function names leave out the `nv`.
pub type __bfloat16 = bf16;

/// The low lane, then the high one.
pub type __half2 = [f16; 2];
pub type __nv_bfloat162 = [bf16; 2];
