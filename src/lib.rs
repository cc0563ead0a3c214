//! The JNI natives of `org.bytedeco:cuda` and of JavaCPP's runtime.

mod error;
mod libraries;
mod logging;
mod settings;
mod tables;
