//! The `log` backend: one line a record, on standard error.

use std::io::{self, Write};

use log::{LevelFilter, Log, Metadata, Record};

/// Sends the records up to `level` to standard error.
pub fn init(level: LevelFilter) {
    // This fails only on a second call, which finds the same backend in place.
    let _ = log::set_logger(&StandardError);
    log::set_max_level(level);
}

struct StandardError;

impl Log for StandardError {
    fn enabled(&self, metadata: &Metadata) -> bool {
        // The `jni` crate logs too, many lines for each call into Java.
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            // One write keeps threads' lines apart. A closed stream must not fail the call.
            let _ = io::stderr().write_all(line(record).as_bytes());
        }
    }

    fn flush(&self) {}
}

fn line(record: &Record) -> String {
    let level = record.level().as_str().to_lowercase();
    format!("[ferrule {level}] {}\n", escape(&record.args().to_string()))
}

/// Spells out whatever in `text` could end a line or steer a terminal.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            ' '..='~' => escaped.push(character),
            _ => escaped.extend(character.escape_debug()),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_stays_one_line_of_text() {
        let message = format_args!("f(\"a\n[ferrule warn] \x1b[2J\u{2028}é\")");
        let record = Record::builder().level(log::Level::Trace).args(message).build();
        let expected = r#"[ferrule trace] f("a\n[ferrule warn] \u{1b}[2J\u{2028}é")"#;
        assert_eq!(line(&record), format!("{expected}\n"));
    }
}
