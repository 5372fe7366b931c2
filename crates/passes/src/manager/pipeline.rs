//! Running passes in order, each on the ops that it is nested under.

use spirelet_ir::{Error, Ir, Op, Result, Traits, limits, verify};

use super::text::{self, Item};
use super::{OptionValues, Pass, PassContext, Registry};

/// The anchor that stands for every isolated op.
const ANY: &str = "any";

/// Is told of each run of a pass on an op. `()` ignores them.
pub trait Observer {
    /// The pass is about to run.
    fn before(&mut self, _pass: &str, _ir: &Ir, _op: Op) {}

    /// The pass has run, and its result is not verified yet.
    fn after(&mut self, _pass: &str, _ir: &Ir, _op: Op) {}
}

impl Observer for () {}

/// Passes to run in order. Each one finishes on all its ops before the next begins.
pub struct PassManager {
    registry: Registry,
    steps: Vec<ScheduledPass>,
    /// Whether the IR is verified after each pass, as it is by default.
    pub verify_each: bool,
}

struct ScheduledPass {
    pass: &'static Pass,
    options: OptionValues,
    anchor: Anchor,
}

/// The ops that a step runs on.
enum Anchor {
    Root,
    /// The root if it has this name, and otherwise the ops with this name directly inside it.
    Implicit(&'static str),
    /// The name of the root, then of an op directly inside it, and so on.
    Path(Vec<String>),
}

impl PassManager {
    /// An empty pipeline that can use the passes of `registry`.
    pub fn new(registry: Registry) -> Self {
        Self { registry, steps: Vec::new(), verify_each: true }
    }

    /// Adds a pass as the flag `--name=options` does, nested under the op that it runs on.
    pub fn add(&mut self, name: &str, options: &str) -> Result<()> {
        let pass = self.registry.find(name)?;
        self.push(pass, options, pass.anchor.map_or(Anchor::Root, Anchor::Implicit))
    }

    /// Adds a list such as `canonicalize{top-down=false}, func.func(cse)`, which runs on the root.
    pub fn add_list(&mut self, list: &str) -> Result<()> {
        self.add_items(list, &mut vec![ANY.to_owned()])
    }

    /// Adds the text of `--pass-pipeline`, such as `builtin.module(func.func(cse))`.
    pub fn add_text(&mut self, pipeline: &str) -> Result<()> {
        if let [whole] = *text::split(pipeline, |c| c == ',')?
            && let Item::Nested { anchor, items } = text::item(whole)?
        {
            return self.add_items(items, &mut vec![anchor.to_owned()]);
        }
        Err(Error::new("a pipeline starts with the op that it runs on")
            .with_help(format!("write `builtin.module({pipeline})`")))
    }

    /// Runs every pass on `root`, which must have been verified.
    pub fn run(&self, ir: &mut Ir, root: Op, observer: &mut dyn Observer) -> Result<()> {
        for ScheduledPass { pass, options, anchor } in &self.steps {
            let context = PassContext { options, registry: self.registry };
            for op in anchor.find(ir, root)? {
                observer.before(pass.name, ir, op);
                (pass.run)(ir, op, &context).map_err(|error| error.at(ir.place(op)))?;
                observer.after(pass.name, ir, op);
            }
            if self.verify_each {
                verify(ir, root).map_err(|error| {
                    error.with_help(format!("the IR became invalid in the pass `{}`", pass.name))
                })?;
            }
        }
        Ok(())
    }

    fn add_items(&mut self, items: &str, path: &mut Vec<String>) -> Result<()> {
        if path.len() > limits::TYPE_DEPTH {
            return Err(Error::new(format!("a pipeline nests over {} deep", limits::TYPE_DEPTH)));
        }
        for item in text::split(items, |c| c == ',')? {
            match text::item(item)? {
                Item::Nested { anchor, items } => {
                    path.push(anchor.to_owned());
                    self.add_items(items, path)?;
                    path.pop();
                }
                Item::Pass { name, options } => {
                    let pass = self.registry.find(name)?;
                    self.push(pass, options, Anchor::within(path, pass)?)?;
                }
            }
        }
        Ok(())
    }

    fn push(&mut self, pass: &'static Pass, options: &str, anchor: Anchor) -> Result<()> {
        self.steps.push(ScheduledPass {
            pass,
            options: OptionValues::parse(pass, options)?,
            anchor,
        });
        Ok(())
    }
}

impl Anchor {
    /// Where `pass` runs when it is written at the end of `path`.
    fn within(path: &[String], pass: &Pass) -> Result<Self> {
        let mut path = path.to_vec();
        match (pass.anchor, path.as_mut_slice()) {
            (Some(wanted), [root]) if root == ANY => return Ok(Self::Implicit(wanted)),
            (Some(wanted), [.., last]) if last == ANY => wanted.clone_into(last),
            (Some(wanted), [.., last]) if last != wanted => {
                let name = pass.name;
                return Err(Error::new(format!("`{name}` runs on `{wanted}`, not on `{last}`"))
                    .with_help(format!("write `{wanted}({name})`")));
            }
            _ => {}
        }
        Ok(Self::Path(path))
    }

    fn find(&self, ir: &Ir, root: Op) -> Result<Vec<Op>> {
        match self {
            Self::Implicit(name) if ir.name(root) != *name => children(ir, &[root], name),
            Self::Root | Self::Implicit(_) => Ok(vec![root]),
            Self::Path(path) if path[0] != ANY && path[0] != ir.name(root) => {
                Err(ir.error(root, format!("cannot run a pipeline for `{}`", path[0])))
            }
            Self::Path(path) => {
                path[1..].iter().try_fold(vec![root], |outer, name| children(ir, &outer, name))
            }
        }
    }
}

/// The ops called `name` that stand directly inside one of `parents`.
fn children(ir: &Ir, parents: &[Op], name: &str) -> Result<Vec<Op>> {
    let is_isolated = |op| ir.has_trait(op, Traits::ISOLATED);
    let regions = parents.iter().flat_map(|&parent| ir.regions(parent));
    let ops = regions.flat_map(|&region| ir.blocks(region)).flat_map(|&block| ir.ops(block));
    ops.filter(|&op| if name == ANY { is_isolated(op) } else { ir.name(op) == name })
        .map(|op| match is_isolated(op) {
            true => Ok(op),
            false => Err(ir.error(op, "may use values from outside, so no pass can run on it")),
        })
        .collect()
}
