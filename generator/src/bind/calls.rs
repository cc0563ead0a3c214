//! Natives that call a function which a header declares.

use anyhow::{Context, Result, bail, ensure};
use clang::{Entity, EntityKind, Type, TypeKind};
use ferrule_model::{Arg, CType, Call, Callee, JavaType, Lifetime, Passing, Source};

use super::Binder;
use super::undeclared::natural;
use crate::headers::types;
use crate::java::{Method, Role, Value};
use crate::overrides::find;

impl Binder<'_> {
    pub(super) fn function_call(&self, method: &Method) -> Result<Call> {
        let overloads = self.headers.overloads(&self.preset.function_name(method))?;
        let functions = overloads.iter().filter(|it| it.get_kind() == EntityKind::FunctionDecl);
        only_fit(functions.map(|function| self.call(method, *function)))
    }

    fn call(&self, method: &Method, function: Entity) -> Result<Call> {
        ensure!(function.get_definition().is_none(), "only a header has its code");
        ensure!(!function.is_variadic(), "it is variadic");
        let result = types::type_of(function).get_result_type().context("it has no result")?;
        Ok(Call {
            callee: Callee::Symbol(function.get_mangled_name().context("it has no symbol")?),
            args: self.arguments(method, function)?,
            result: fit(&method.result, result)?,
            status: self.status_use(method, result),
        })
    }

    /// Java's parameters in order, and a fixed value for each C parameter that Java leaves out.
    fn arguments(&self, method: &Method, function: Entity) -> Result<Vec<Arg>> {
        let entry = find(&self.preset.overrides.call, &method.signature);
        let declared = types::type_of(function).get_argument_types().unwrap_or_default();
        let mut given = (0..).zip(&method.params);
        let mut args = vec![];
        for (place, param) in function.get_arguments().into_iter().flatten().enumerate() {
            let omission = entry.filter(|entry| entry.omits == place);
            let fixed = if let Some(measured) = omission.and_then(|entry| entry.size_of) {
                let pointee = declared.get(measured).and_then(Type::get_pointee_type);
                types::size(pointee.context("`size_of` names no pointer")?)?.into()
            } else if let Some((index, value)) = omission.is_none().then(|| given.next()).flatten()
            {
                let c =
                    fit(value, declared[place]).with_context(|| format!("parameter {index}"))?;
                let passing = self.passing(method, value, c);
                args.push(Arg { c, source: Source::Param { index, passing } });
                continue;
            } else {
                types::integer(types::default_argument(param).context("C has more parameters")?)?
            };
            args.push(Arg { c: types::c_type(declared[place])?, source: Source::Fixed(fixed) });
        }
        ensure!(given.next().is_none(), "C has fewer parameters");
        Ok(args)
    }

    /// How a Java parameter becomes an argument of type `c`.
    pub(super) fn passing(&self, method: &Method, value: &Value, c: CType) -> Passing {
        let classes = self.preset.classes;
        let constant = value.is_constant_data();
        if c != CType::Pointer {
            Passing::Value
        } else if value.is_dereferenced() {
            Passing::Reference
        } else if value.annotations.has("ByPtrPtr") {
            Passing::Indirect { constant }
        } else if classes.of(value).is_some_and(|class| classes.role(class) == Role::Callback) {
            Passing::Callback(self.lifetime(method))
        } else {
            Passing::Address { constant }
        }
    }

    fn lifetime(&self, method: &Method) -> Lifetime {
        let Some(entry) = find(&self.preset.overrides.callback, &method.signature) else {
            return Lifetime::Kept;
        };
        entry.is_capturing.as_ref().map_or(Lifetime::Call, |symbol| Lifetime::Once {
            is_capturing: entry.native.expand(&method.signature, symbol),
        })
    }
}

/// The one overload that fits, or why each does not.
fn only_fit<T>(attempts: impl Iterator<Item = Result<T>>) -> Result<T> {
    let (mut fits, mut reasons) = (vec![], vec![]);
    for attempt in attempts {
        match attempt {
            Ok(fit) => fits.push(fit),
            Err(reason) => reasons.push(format!("{reason:#}")),
        }
    }
    ensure!(fits.len() < 2, "{} overloads fit", fits.len());
    fits.pop().with_context(|| reasons.join("; "))
}

/// The C type of a parameter or result, provided that Java's declaration agrees with it.
fn fit(value: &Value, declared: Type) -> Result<CType> {
    let c = types::c_type(declared)?;
    let is_reference = declared.get_kind() != TypeKind::Pointer;
    let fits = match (&value.java, c) {
        (JavaType::Void, c) => c == CType::Void,
        (JavaType::Primitive(primitive), CType::Scalar(scalar)) => {
            natural(*primitive).is_float() == scalar.is_float()
                && natural(*primitive).size() == scalar.size()
        }
        (JavaType::Primitive(_), _) | (_, CType::Void | CType::Scalar(_)) => false,
        (_, CType::Struct(_)) => value.is_dereferenced() && types::is_plain(declared),
        (_, CType::Pointer) => value.is_dereferenced() == is_reference,
    };
    if !fits {
        bail!("{:?} does not fit {}", value.java, declared.get_display_name());
    }
    Ok(c)
}
