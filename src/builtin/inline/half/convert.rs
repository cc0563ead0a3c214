//! Conversions to and from C's arithmetic types, in the four rounding modes.

use half::{bf16, f16};

use super::format::Format;
use crate::builtin::inline::types::JavaLong;
use crate::builtin::inline::value::assign;

/// A type that converts to a [`Format`].
pub trait Convertible {
    /// What Java passes: for an unsigned type, the signed one with the same bits.
    type Java;

    /// The value cut to an `f32` whose last bit is set if anything was lost. Rounding that again
    /// gives what rounding the value once would, which [`f16::from_f64`] does not promise.
    fn round_to_odd(value: Self::Java) -> f32;
}

/// A type that a [`Format`] converts to.
pub trait Target: Convertible {
    /// Rounds toward zero and saturates.
    fn truncate(value: f32) -> Self::Java;
}

impl Convertible for f32 {
    type Java = Self;

    #[inline]
    fn round_to_odd(value: Self) -> f32 {
        value
    }
}

impl Target for f32 {
    #[inline]
    fn truncate(value: f32) -> Self {
        value
    }
}

impl Convertible for f64 {
    type Java = Self;

    #[inline]
    fn round_to_odd(value: Self) -> f32 {
        let near = value as f32;
        let overshot = Self::from(near).abs() > value.abs();
        let inexact = Self::from(near) != value;
        f32::from_bits((near.to_bits() - u32::from(overshot)) | u32::from(inexact))
    }
}

macro_rules! formats {
    ($($format:ty),*) => {$(
        impl Convertible for $format {
            type Java = Self;

            #[inline]
            fn round_to_odd(value: Self) -> f32 {
                value.widen()
            }
        }
    )*};
}

formats!(f16, bf16);

macro_rules! integers {
    ($($c:ty as $java:ty, from_nan: $nan:expr;)*) => {$(
        impl Convertible for $c {
            type Java = $java;

            #[inline]
            fn round_to_odd(value: $java) -> f32 {
                integer_to_odd(i128::from(value as $c))
            }
        }

        impl Target for $c {
            #[inline]
            fn truncate(value: f32) -> $java {
                if value.is_nan() { $nan } else { value as $c as $java }
            }
        }
    )*};
}

integers! {
    i8 as i8, from_nan: 0;
    u8 as i8, from_nan: 0;
    i16 as i16, from_nan: 0;
    u16 as i16, from_nan: 0;
    i32 as i32, from_nan: 0;
    u32 as i32, from_nan: 0;
    i64 as i64, from_nan: i64::MIN;
    u64 as i64, from_nan: i64::MIN;
}

impl Convertible for JavaLong {
    type Java = i64;

    fn round_to_odd(value: i64) -> f32 {
        i64::round_to_odd(value)
    }
}

impl Target for JavaLong {
    #[allow(clippy::useless_conversion, reason = "only Microsoft's `long` is narrow")]
    fn truncate(value: f32) -> i64 {
        std::ffi::c_long::truncate(value).into()
    }
}

#[inline]
fn integer_to_odd(value: i128) -> f32 {
    let magnitude = value.unsigned_abs() as u64;
    let excess = (u64::BITS - f32::MANTISSA_DIGITS).saturating_sub(magnitude.leading_zeros());
    let inexact = magnitude.trailing_zeros() < excess;
    let odd = ((magnitude >> excess | u64::from(inexact)) << excess) as f32;
    if value < 0 { -odd } else { odd }
}

/// To nearest, with ties to even.
pub fn round_rn<S: Convertible, F: Format>(value: S::Java) -> F {
    F::narrow(S::round_to_odd(value))
}

/// Toward zero.
pub fn round_rz<S: Convertible, F: Format>(value: S::Java) -> F {
    directed(S::round_to_odd(value), |_| false)
}

/// Toward negative infinity.
pub fn round_rd<S: Convertible, F: Format>(value: S::Java) -> F {
    directed(S::round_to_odd(value), f32::is_sign_negative)
}

/// Toward positive infinity.
pub fn round_ru<S: Convertible, F: Format>(value: S::Java) -> F {
    directed(S::round_to_odd(value), f32::is_sign_positive)
}

/// The nearest value, or its neighbour if that is on the wrong side. Neighbours have consecutive
/// bits, from zero up to infinity.
fn directed<F: Format>(value: f32, away_from_zero: impl Fn(f32) -> bool) -> F {
    let near = F::narrow(value);
    let (got, wanted) = (near.widen().abs(), value.abs());
    F::from_bits(if away_from_zero(value) {
        near.to_bits() + u16::from(got < wanted)
    } else {
        near.to_bits() - u16::from(got > wanted)
    })
}

pub fn assign_rounded<S: Convertible, F: Format>(this: &mut F, value: S::Java) -> &mut F {
    assign(this, round_rn::<S, F>(value))
}

pub fn cast<F: Format, T: Target>(value: F) -> T::Java {
    T::truncate(value.widen())
}

pub fn cast_this<F: Format, T: Target>(this: &F) -> T::Java {
    cast::<F, T>(*this)
}

pub fn as_bits<F: Format>(value: F) -> i16 {
    value.to_bits().cast_signed()
}

pub fn from_bits<F: Format>(bits: i16) -> F {
    F::from_bits(bits.cast_unsigned())
}

pub fn widen_bits<F: Format>(bits: i16) -> f32 {
    from_bits::<F>(bits).widen()
}
