//! What binding a module will ask of its headers.

use std::collections::BTreeSet;

use super::{Preset, constants, has_constructors, undeclared};
use crate::headers::values::fresh;
use crate::headers::{Headers, Probe};
use crate::java::{Method, Role};
use crate::overrides::find;

impl Preset<'_> {
    pub fn probe(&self) -> Probe {
        if !self.has_headers() {
            return Probe::default();
        }
        let mut probe = Probe { includes: self.includes(), ..Probe::default() };
        let statuses = self.lineage.iter().flat_map(|(_, overrides)| &overrides.status);
        probe.types.extend(statuses.map(|status| status.name.clone()));
        for class in self.own {
            let role = self.classes.role(class);
            if role == Role::Struct {
                probe.types.insert(class.cpp_name());
            }
            for method in &class.natives {
                let structs = method.values().filter(|value| value.is_dereferenced());
                probe
                    .types
                    .extend(structs.filter_map(|it| self.classes.of(it)).map(|it| it.cpp_name()));
                if role == Role::Callback {
                    probe
                        .types
                        .extend(method.values().filter_map(undeclared::cast).map(str::to_owned));
                } else if method.is_static && !method.is_constant() {
                    probe.functions.insert(self.function_name(method));
                }
            }
        }
        probe
    }

    /// The expressions whose bytes the model holds.
    pub fn expressions(&self, headers: &Headers) -> BTreeSet<String> {
        let methods =
            self.own.iter().flat_map(|class| &class.natives).filter(|_| self.has_headers());
        let constants = methods.filter(|method| method.is_constant()).map(constants::expression);
        let names = self.own.iter().map(|class| class.cpp_name());
        let constructed = names.filter(|name| headers.named(name).is_ok_and(has_constructors));
        constants.chain(constructed.map(|name| fresh(&name))).collect()
    }

    /// The name of the function that a static native calls.
    pub(super) fn function_name(&self, method: &Method) -> String {
        let entry = find(&self.overrides.call, &method.signature);
        let renamed =
            entry.and_then(|it| Some(it.native.expand(&method.signature, it.function.as_ref()?)));
        renamed.unwrap_or_else(|| method.cpp_name())
    }

    /// A module without libraries is served by its overrides alone.
    fn has_headers(&self) -> bool {
        self.overrides.libraries.as_ref().is_none_or(|libraries| !libraries.is_empty())
    }

    /// The directives that upstream was compiled with, and our own macros among them.
    fn includes(&self) -> String {
        let mut text = String::new();
        for (preset, overrides) in &self.lineage {
            let listed = |element| preset.annotations.for_linux(element);
            text.extend(listed("define").iter().map(|name| format!("#define {name}\n")));
            for header in listed("include").iter().filter(|it| !listed("exclude").contains(it)) {
                let header = header.trim_matches(['<', '>']);
                let defines =
                    overrides.define.iter().filter(|define| define.before.matches(header));
                text.extend(defines.map(|define| format!("#define {}\n", define.name)));
                text += &format!("#include <{header}>\n");
            }
        }
        text
    }
}
