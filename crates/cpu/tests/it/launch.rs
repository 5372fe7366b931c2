//! Runs a stored shader with the arguments that `common.glsl` and `images.comp` describe.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use spirelet_cpu::Cpu;
use spirelet_dispatch::{
    Backend, Bound, Dispatch, Error, Filter, Program, Resource, Sampler, Texels, Wrap,
};
use spirelet_grammar::{ImageFormat, Opcode};

pub fn shaders() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/shaders")
}

#[derive(Clone, Copy, Debug)]
pub struct Trial {
    pub shader: &'static str,
    pub block_size: [u32; 3],
    pub workgroups: u32,
    pub subgroup_size: Option<u32>,
    pub check: bool,
    pub which: u32,
    pub timeout: Option<Duration>,
}

#[derive(Debug, PartialEq)]
pub struct Ran {
    pub results: Vec<u32>,
    pub printed: Vec<String>,
    /// The error or the warnings, and their notes. Each starts with its kind and its instruction.
    pub reports: Vec<String>,
}

fn bindings() -> Vec<Bound> {
    let texels = |buffer, format, [x, y]: [u32; 2], layers| Texels {
        buffer,
        format,
        extent: [x, y, 1],
        layers,
    };
    let linear = Sampler { filter: Filter::Linear, wrap: Wrap::Repeat };
    let buffers =
        [vec![0], vec![1], vec![0, 1]].map(|it| it.into_iter().map(Resource::Buffer).collect());
    let images = [
        Resource::SampledImage(texels(0, ImageFormat::Rgba8, [4, 4], 1), linear),
        Resource::Image(texels(0, ImageFormat::R32ui, [4, 4], 3)),
        Resource::SampledImage(texels(0, ImageFormat::Rgba8, [4, 4], 6), linear),
        Resource::Sampler(Sampler { filter: Filter::Nearest, wrap: Wrap::Border }),
        Resource::Image(texels(1, ImageFormat::Rgba8, [2, 2], 1)),
        Resource::Image(texels(1, ImageFormat::R32ui, [8, 1], 1)),
    ];
    let in_set = |set| move |(resources, binding)| Bound { set, binding, resources };
    let images = images.map(|it| vec![it]).into_iter().zip(0..).map(in_set(1));
    buffers.into_iter().zip(0..).map(in_set(0)).chain(images).collect()
}

fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect()
}

impl Trial {
    pub fn of(shader: &'static str, block_size: [u32; 3]) -> Self {
        Self {
            shader,
            block_size,
            workgroups: 4,
            subgroup_size: None,
            check: false,
            which: 0,
            timeout: None,
        }
    }

    pub fn run(self) -> Ran {
        let Self { block_size, subgroup_size, check, timeout, .. } = self;
        let words =
            &words_of(&std::fs::read(shaders().join(self.shader).with_extension("spv")).unwrap());
        let [data, results] = [(); 2].map(|()| Cpu.buffer(4096).unwrap());
        Cpu.write(&data, &Vec::from_iter((0..1024).flat_map(u32::to_le_bytes))).unwrap();
        let pushed =
            [&Cpu.address(&data).unwrap().to_le_bytes()[..], &self.which.to_le_bytes()].concat();
        let printed = Mutex::new(Vec::new());
        let dispatch = Dispatch {
            grid: [self.workgroups, 1, 1],
            buffers: &[&data, &results],
            bindings: &bindings(),
            push_constants: &pushed,
            timeout,
            progress: None,
            print: &|text| printed.lock().unwrap().push(text.to_owned()),
        };
        let routine =
            Cpu.prepare(&Program { words, entry: b"main", block_size, subgroup_size, check });
        let (kind, errors) = match routine.and_then(|routine| Cpu.dispatch(&routine, &dispatch)) {
            Ok(completion) => ("warning", completion.warnings),
            Err(error) => ("error", vec![error]),
        };
        let show = |kind, error: &Error| {
            let opcode = error.offset.map_or(Opcode::Nop, |at| Opcode(words[at] as u16));
            format!("{kind} at {opcode}: {error}")
        };
        let notes = errors.iter().flat_map(|it| &it.notes).map(|it| show("note", it));
        let reports = errors.iter().map(|it| show(kind, it)).chain(notes).collect();
        let mut bytes = [0; 4096];
        Cpu.read(&results, &mut bytes).unwrap();
        Ran { results: words_of(&bytes), printed: printed.into_inner().unwrap(), reports }
    }
}
