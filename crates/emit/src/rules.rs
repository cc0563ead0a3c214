//! The table of what the runtime does around particular calls.

use ferrule_model::{Call, Rule};
use indexmap::IndexSet;

pub struct Rules {
    /// Each distinct list of checks and rules, as Rust. The first is the empty one.
    rows: IndexSet<String>,
    /// For the rows that have checks, the functions through which the quick path runs them.
    quick_checks: String,
}

impl Default for Rules {
    fn default() -> Self {
        Self { rows: IndexSet::from([String::new()]), quick_checks: String::new() }
    }
}

impl Rules {
    pub fn row(&mut self, call: &Call) -> u16 {
        let checks: Vec<_> = call.checks.iter().map(|check| closure(call, check)).collect();
        let enforced = checks.iter().map(|it| format!("|call| inspection::enforce(call, {it})"));
        let rules = enforced.chain(call.rules.iter().map(|rule| closure(call, rule)));
        let (row, is_new) = self.rows.insert_full(rules.map(|rule| rule + ", ").collect());
        if is_new && !checks.is_empty() {
            let allowed =
                checks.iter().map(|check| format!("inspection::allows(words, array, {check})"));
            self.quick_checks += &format!(
                "#[allow(dead_code)] #[inline(always)] pub fn {}(words: &[u64], array: Option<*const [u8]>) -> bool {{ {} }}\n",
                quick_check(row as u16),
                allowed.collect::<Vec<_>>().join(" && ")
            );
        }
        row as u16
    }

    pub fn source(&self) -> String {
        let rows: String = self.rows.iter().map(|row| format!("&[{row}],\n")).collect();
        format!("pub static RULES: &[&[Rule]] = &[\n{rows}];\n{}", self.quick_checks)
    }
}

/// The name of the function that says whether a row's checks allow some lowered words, and an
/// array's copy.
pub fn quick_check(row: u16) -> String {
    format!("allows_{row}")
}

/// `f(#size)` becomes `|call| f(call, Slot(1))` if `size` is the second parameter.
pub fn closure(call: &Call, rule: &Rule) -> String {
    let (start, parameters) = rule.split();
    let slots = parameters.map(|(name, after)| {
        let slot = call.slot_of(name).expect("the model checks each rule's parameters");
        format!("Slot({slot}){after}")
    });
    format!("|call| {}{}", start.replacen('(', "(call, ", 1), slots.collect::<String>())
}
