//! Random graphs of `cf` branches, reducible or not, must take the path that a plain walk takes.

use spirelet::{Argument, Device, Kernel, Module};

use super::{kernel, random};
use crate::command::spirelet;
use crate::devices::on_each_device;

/// A walk ends after this many blocks, so that every cycle does.
const FUEL: u32 = 40;

/// The two successors of each block. The number after the last block is the exit.
fn graphs() -> Vec<Vec<[usize; 2]>> {
    let mut random = random();
    let mut graph =
        |size: usize| (0..size).map(|_| [(); 2].map(|()| random() as usize % (size + 1))).collect();
    (0..27).map(|number| graph(1 + number % 9)).collect()
}

/// Each block mixes its number into a hash, one bit of which picks the successor.
fn walk(graph: &[[usize; 2]], mut hash: u32) -> u32 {
    let mut block = 0;
    for _ in 0..FUEL {
        let Some(successors) = graph.get(block) else { break };
        hash = hash.wrapping_mul(31).wrapping_add(block as u32 + 7);
        block = successors[(hash >> 3 & 1) as usize];
    }
    hash
}

fn function(number: usize, graph: &[[usize; 2]]) -> String {
    let mut text = format!(
        "func.func @walk{number}(%seed: i32) -> i32 {{\n%fuel = arith.constant {FUEL} : i32\n"
    );
    text.extend([0, 1, 3, 31].map(|it| format!("%c{it} = arith.constant {it} : i32\n")));
    text += "cf.br ^b0(%seed, %fuel : i32, i32)\n";
    let exit = graph.len();
    for (n, [even, odd]) in graph.iter().enumerate() {
        text += &format!(
            "^b{n}(%hash{n}: i32, %fuel{n}: i32):
               %own{n} = arith.constant {} : i32
               %scaled{n} = arith.muli %hash{n}, %c31 : i32
               %is_spent{n} = arith.cmpi eq, %fuel{n}, %c0 : i32
               cf.cond_br %is_spent{n}, ^b{exit}(%hash{n}, %c0 : i32, i32), ^rest{n}
             ^rest{n}:
               %next{n} = arith.addi %scaled{n}, %own{n} : i32
               %left{n} = arith.subi %fuel{n}, %c1 : i32
               %shifted{n} = arith.shrui %next{n}, %c3 : i32
               %bit{n} = arith.trunci %shifted{n} : i32 to i1
               cf.cond_br %bit{n}, ^b{odd}(%next{n}, %left{n} : i32, i32), ^b{even}(%next{n}, %left{n} : i32, i32)\n",
            n + 7
        );
    }
    text + &format!("^b{exit}(%result: i32, %unused: i32):\nreturn %result : i32\n}}\n")
}

/// The functions, and a call to each on `%seed` whose result `%r{n}` goes to `consume`.
fn program(consume: impl Fn(usize) -> String) -> (String, String) {
    let call = |n| format!("%r{n} = func.call @walk{n}(%seed) : (i32) -> i32\n{}\n", consume(n));
    graphs().iter().enumerate().map(|(n, graph)| (function(n, graph), call(n))).collect()
}

fn expected() -> Vec<u32> {
    (0..4).flat_map(|seed| graphs().into_iter().map(move |graph| walk(&graph, seed))).collect()
}

#[test]
fn on_the_host() {
    let (functions, calls) = program(|n| format!("vector.print %r{n} : i32"));
    let each =
        format!("affine.for %t = 0 to 4 {{ %seed = arith.index_cast %t : index to i32\n{calls}}}");
    let printed =
        spirelet(["run"], format!("{functions} func.func @main() {{ {each} return }}")).text();
    assert_eq!(
        Vec::from_iter(printed.lines().map(|it| it.parse::<i32>().unwrap() as u32)),
        expected()
    );
}

on_each_device!(in_a_kernel);

fn in_a_kernel(device: &str) {
    let out = format!("memref<4x{}xi32>", graphs().len());
    let (functions, calls) =
        program(|n| format!("affine.store %r{n}, %out[symbol(%t), {n}] : {out}"));
    let text = kernel(
        &format!("%out: {out}"),
        &format!("%seed = arith.index_cast %t : index to i32\n{calls}"),
    );
    let module =
        Module::from_text(&text.replacen("gpu.func", &(functions + "gpu.func"), 1)).unwrap();
    let mut found = vec![0_u32; expected().len()];
    let kernel = Kernel::new(&module).unwrap();
    Device::named(device).unwrap().run(&kernel, [1; 3], [Argument::in_out(&mut found)]).unwrap();
    assert_eq!(found, expected());
}
