//! The JNI natives of `org.bytedeco:cuda` and of JavaCPP's runtime.

mod error;
mod tables;
