//! The types on either side of a native.

/// A Java primitive type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Primitive {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
}

/// A parameter or result as the class file declares it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum JavaType {
    Void,
    Primitive(Primitive),
    Array(Primitive),
    /// The `java.nio` buffer of that element.
    Buffer(Primitive),
    String,
    /// Any other class, by binary name: `org/bytedeco/javacpp/IntPointer`.
    Class(String),
}

/// A C arithmetic type. An enum is its underlying integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    /// Plain `char`, whose sign depends on the target.
    Char,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

/// A struct that travels by value, reduced to what decides its calling convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Aggregate {
    pub size: u32,
    pub align: u32,
    /// The type of every field, when all are `F32` or all are `F64`. Otherwise the struct holds
    /// no float or is larger than 16 bytes; the generator refuses anything else.
    pub floats: Option<Scalar>,
}

/// A parameter or result as the callee declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum CType {
    Void,
    Scalar(Scalar),
    /// Any pointer or reference.
    Pointer,
    Struct(Aggregate),
}

impl Scalar {
    pub fn size(self) -> u32 {
        match self {
            Self::Bool | Self::Char | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }
}
