//! The body of a native that calls something. Natives of one shape share it.

use ferrule_descriptors::{Arg, Function, Passing, Returns};
use ferrule_model::{CType, Call, Callee, Source};

/// The call's words as Java gives them, with a last one for the address of a result that is no word.
pub fn words(call: &Call) -> Vec<String> {
    let words = call.args.iter().map(|arg| match arg.source {
        Source::This => "Pointer::word(Some(this))".to_owned(),
        Source::Param { index, .. } => format!("a{index}.word()"),
        Source::Fixed(value) => (value as u64).to_string(),
        Source::Default(_) => "0".to_owned(),
    });
    let is_stored = matches!(call.result, CType::Struct(_)) || call.made.is_some();
    words.chain(is_stored.then(|| "0".to_owned())).collect()
}

/// An expression that serves any call. `this` is an `Option<Pointer>`.
pub fn in_full(call: &Call, this: &str, caller: &str) -> String {
    format!(
        "Word::from_word(call::serve(env, id, {this}, &mut [{}], {caller}))",
        words(call).join(", ")
    )
}

/// A statement that returns early by way of `call::Quick`, if the function's arguments allow that.
pub fn quick(
    call: &Call,
    function: &Function,
    objects: &[Arg],
    this: &str,
    caller: &str,
) -> Option<String> {
    if call.callee == Callee::Boxed {
        return None;
    }
    let mut words = words(call);
    let mut conditions = "let Some(quick) = Quick::of(env, id)".to_owned();
    for arg in objects {
        let lower = match arg.passing {
            _ if arg.is_indirect => return None,
            Passing::Handle | Passing::Address => "address",
            Passing::Reference | Passing::Receiver => "reference",
            _ => return None,
        };
        let (slot, size) = (usize::from(arg.slot), arg.size);
        conditions += &format!(" && let Some(w{slot}) = quick.{lower}({}, {size})", words[slot]);
        words[slot] = format!("w{slot}");
    }
    let is_c = matches!(call.callee, Callee::Symbol(_)) && !call.throws;
    let call = match function.returns {
        Returns::Void | Returns::Primitive if is_c => "call(&".to_owned(),
        Returns::Void | Returns::Primitive => "call_guarded(&".to_owned(),
        Returns::ReceiverOrView => "call_for_receiver(this, &".to_owned(),
        _ => format!("call_and_lift({this}, &mut "),
    };
    Some(format!(
        "if {conditions} {{ return Word::from_word(quick.{call}[{}], {caller})); }}",
        words.join(", ")
    ))
}
