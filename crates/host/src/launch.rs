//! Turns a launch into the buffers and push constants that its kernel takes.

use spirelet_ir::{Error, Op, Result};
use spirelet_lower::compile::{Signature, StoredScalar, requested_launch};

use super::{Interpreter, View};

/// One launch of a kernel.
pub struct Call {
    /// The kernel, as this launch needs it compiled.
    pub signature: Signature,
    /// The number of workgroups along each axis.
    pub grid: [u32; 3],
    /// The bytes of each allocation that the kernel can reach.
    pub buffers: Vec<Vec<u8>>,
    /// For each memref argument, an index into `buffers`. Views of one allocation share it.
    pub bound: Vec<usize>,
    /// The bytes of the push constants.
    pub push_constants: Vec<u8>,
}

impl Interpreter<'_> {
    pub(super) fn launch(&mut self, op: Op, operands: &[u64]) -> Result<()> {
        let (sizes, mut arguments) = operands.split_at(7);
        let signature = self.signature(op, &sizes[3..])?;
        let axis = |axis: usize| {
            let count = sizes[axis] as i64;
            u32::try_from(count)
                .map_err(|_| Error::new(format!("a grid cannot have {count} blocks")))
        };
        let mut push_constants = vec![0; signature.push_bytes as usize];
        let (mut bases, mut bound): (Vec<(u64, StoredScalar)>, _) = (Vec::new(), Vec::new());
        for parameter in &signature.parameters {
            let count = parameter.buffer.as_ref().map_or(1, |buffer| 2 + 2 * buffer.shape.len());
            let parts;
            (parts, arguments) = arguments.split_at(count);
            let Some((buffer, view)) = parameter.buffer.as_ref().zip(View::new(parts)) else {
                parameter.push(&mut push_constants, &[on_device(parameter.scalar, parts[0])?]);
                continue;
            };
            let dynamic = buffer.dynamic(view.offset, &view.sizes, &view.strides).into_iter();
            let dynamic = dynamic.map(|it| on_device(StoredScalar::Index, it as u64));
            parameter.push(&mut push_constants, &dynamic.collect::<Result<Vec<_>>>()?);
            let known = bases.iter().position(|&(base, _)| base == view.base);
            bound.push(known.unwrap_or(bases.len()));
            bases.extend(known.is_none().then_some((view.base, parameter.scalar)));
        }
        let buffers = bases.iter().map(|&(base, scalar)| self.bytes(base, scalar));
        let (buffers, grid) = (buffers.collect::<Result<_>>()?, [axis(0)?, axis(1)?, axis(2)?]);
        let mut call = Call { signature, grid, buffers, bound, push_constants };
        call.signature.launch.has_aliases = bases.len() < call.bound.len();
        self.machine.launch(&mut call)?;
        for ((base, scalar), bytes) in bases.into_iter().zip(call.buffers) {
            for (at, bits) in self.scalars(base)?.iter_mut().enumerate() {
                *bits = match scalar {
                    StoredScalar::Int(4) => u64::from(bytes[at / 2] >> (at % 2 * 4) & 15),
                    _ => on_host(scalar, &bytes[at * scalar.bytes()..][..scalar.bytes()]),
                };
            }
        }
        Ok(())
    }

    /// The signature of a launch's kernel, given the block size and the bytes of workgroup memory.
    fn signature(&self, op: Op, sizes: &[u64]) -> Result<Signature> {
        let ir = self.ir;
        let kernel = ir.attr(op, "kernel").and_then(|it| self.symbols.resolve(ir, self.main, it));
        let found = self.kernels.iter().find(|it| Some(it.1) == kernel);
        let (name, kernel) = found.cloned().ok_or_else(|| {
            ir.error(op, "names a kernel whose source is not in the program")
                .with_help("run the program as it was before `--gpu-module-to-binary`")
        })?;
        let threads = [0, 1, 2].map(|axis| sizes[axis] as i64);
        Signature::new(
            ir,
            kernel,
            name,
            requested_launch(ir, op, kernel, threads, sizes[3] as i64)?,
        )
    }

    fn bytes(&mut self, base: u64, scalar: StoredScalar) -> Result<Vec<u8>> {
        if scalar == StoredScalar::Int(4) {
            let byte = |pair: &[u64]| pair.iter().rfold(0, |byte, &bits| byte << 4 | bits as u8);
            return Ok(self.scalars(base)?.chunks(2).map(byte).collect());
        }
        let mut bytes = Vec::new();
        for &bits in self.scalars(base)?.iter() {
            bytes.extend(&on_device(scalar, bits)?.to_le_bytes()[..scalar.bytes()]);
        }
        Ok(bytes)
    }
}

/// An `index` has 64 bits on the host, and 32 on the device.
fn on_device(scalar: StoredScalar, bits: u64) -> Result<u64> {
    if scalar == StoredScalar::Index && i32::try_from(bits as i64).is_err() {
        return Err(Error::new(format!("the index {} does not fit in 32 bits", bits as i64)));
    }
    Ok(bits)
}

fn on_host(scalar: StoredScalar, bytes: &[u8]) -> u64 {
    let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
    if scalar == StoredScalar::Index { i64::from(bits as i32) as u64 } else { bits }
}
