//! `--expand-gpu-printf`: `gpu.printf` and `cf.assert`, as the `DebugPrintf` that Vulkan's tools show.

use spirelet_eval::conversion_letters;
use spirelet_ir::{Attr, Error, Result, Type};
use spirelet_sources::{cf, gpu};

use super::{Expanded, OpSite};
use crate::abilities::Abilities;
use crate::emit::{Term, state};

/// The op that prints.
pub(crate) const DEBUG_PRINTF: &str = "spirv.DebugPrintf.DebugPrintf";

pub(crate) fn expand<'e>(site: &OpSite<'e>, abilities: &Abilities) -> Expanded<'e> {
    let text =
        |name| site.read(|ir, op| Some(ir.text(ir.as_string(ir.attr(op, name)?)?).into_owned()));
    let kind =
        || site.emit.ir().find_kind(DEBUG_PRINTF).ok_or_else(|| Error::new("nothing prints"));
    let print = |kind, format: Attr, values: &[Term<'e>]| {
        site.emit.add(state(kind, values).attr("format", format));
    };
    match (site.kind, &site.operands[..]) {
        (gpu::Printf, values) => {
            let format = text("format").unwrap_or_default();
            let letters = conversions(&format, values.len())?;
            let values =
                values.iter().zip(letters).map(|(&it, letter)| promoted(it, letter, abilities));
            let (values, format) =
                (values.collect::<Result<Vec<_>>>()?, site.emit.ir().string_attr(&format));
            print(kind()?, format, &values);
        }
        (cf::Assert, &[holds]) => {
            // `run` knows a failure by these first words.
            let message = text("msg").unwrap_or_default().replace('%', "%%");
            let kind = kind()?;
            let format = site.emit.ir().string_attr(format!("assertion failed: {message}"));
            site.emit.when(!holds, || print(kind, format, &[]))?;
        }
        _ => return Ok(None),
    }
    Ok(Some(Vec::new()))
}

/// The letter of the conversion for each of `count` values, if all of the format can be printed.
fn conversions(format: &str, count: usize) -> Result<impl Iterator<Item = char>> {
    let letters = conversion_letters(format).map_err(|unknown| {
        Error::new(format!("`gpu.printf` cannot print `{unknown}`")).with_help(
            "it prints numbers and characters at fixed widths, and `%%` is a percent sign",
        )
    })?;
    if letters.len() > count {
        let wanted = letters.len();
        return Err(Error::new(format!(
            "`gpu.printf` has {count} of the {wanted} values that its format takes"
        ))
        .with_help("`%%` is a percent sign"));
    }
    Ok(letters.into_iter().chain(std::iter::repeat('u')))
}

/// A value as one of 32 or 64 bits, as C passes it.
fn promoted<'e>(value: Term<'e>, letter: char, abilities: &Abilities) -> Result<Term<'e>> {
    abilities.require(&value.emitter.ir(), value.ty)?;
    let integer = if value.width() > 32 { Type::I64 } else { Type::I32 };
    Ok(match value.width() {
        32 | 64 if value.is_float() => value,
        _ if value.is_float() => value.resized(Type::F32),
        2.. if matches!(letter, 'd' | 'i') => value.extended(integer),
        _ => value.resized(integer),
    })
}
