//! What is known about an integer before it is computed.
//!
//! Each op's bounds follow from those of its operands as it is written. They say which accesses are
//! aligned, which are inside their memref, and which divisions need no care for a sign.

use spirelet_ir::OpKind;
use spirelet_sources::arith;

use super::Term;

/// The largest bound that is kept, so that bounds hold for an index of either width.
const LARGEST: i64 = i32::MAX as i64;

#[derive(Clone, Copy, Default)]
pub(crate) struct Bounds {
    /// How many of its lowest bits are zero.
    pub zeros: u32,
    /// If it cannot be negative, a number that it cannot exceed.
    pub most: Option<i64>,
}

impl Bounds {
    /// A count or an id with no known limit.
    pub const NATURAL: Self = Self::up_to(LARGEST);

    pub const fn up_to(most: i64) -> Self {
        Self { zeros: 0, most: Some(most) }
    }

    /// The bounds of a loop's counter inside its body.
    pub(super) fn of_counter(start: Term<'_>, end: Term<'_>, step: Term<'_>) -> Self {
        let [start, end, step] = [start, end, step].map(Term::bounds);
        let zeros = start.zeros.min(step.zeros);
        let most = start.most.and(step.most).and(end.most);
        Self { zeros, most: most.map(|end| (end - 1).max(0) >> zeros << zeros) }
    }
}

impl Term<'_> {
    pub fn bounds(self) -> Bounds {
        match self.known() {
            Some(known) => Bounds {
                zeros: known.trailing_zeros().min(32),
                most: Some(known).filter(|known| (0..=LARGEST).contains(known)),
            },
            None => self.emitter.bounds.borrow().get(&self.value).copied().unwrap_or_default(),
        }
    }

    /// Notes what is known about this term.
    pub fn within(self, Bounds { zeros, most }: Bounds) -> Self {
        let largest = LARGEST >> (32 - self.width().clamp(1, 32));
        let bounds = Bounds { zeros: zeros.min(32), most: most.filter(|&most| most <= largest) };
        self.emitter.bounds.borrow_mut().insert(self.value, bounds);
        self
    }

    pub(super) fn infer_bounds(self, kind: OpKind, operands: &[Term<'_>]) {
        let Some(last) = operands.last().filter(|_| !self.is_float()) else { return };
        let (a, b) = (operands[operands.len().saturating_sub(2)].bounds(), last.bounds());
        let both = |join: fn(i64, i64) -> i64| a.most.zip(b.most).map(|(a, b)| join(a, b));
        let (shared, either) = (a.zeros.min(b.zeros), a.most.into_iter().chain(b.most).min());
        let (zeros, most) = match (kind, last.known()) {
            (arith::AddI, _) => (shared, both(|a, b| a + b)),
            (arith::SubI, _) => (shared, None),
            (arith::MulI, _) => (a.zeros + b.zeros, both(|a, b| a * b)),
            (arith::ShLI, Some(by @ 0..32)) => (a.zeros + by as u32, both(|a, b| a << b)),
            (arith::ShRUI | arith::ShRSI, Some(0..32)) => (0, both(|a, b| a >> b)),
            (arith::DivUI, Some(1..)) => (0, both(|a, b| a / b)),
            (arith::RemUI, Some(1..)) => (shared, b.most.map(|divisor| divisor - 1)),
            (arith::AndI, _) => (a.zeros.max(b.zeros), either),
            (arith::MinUI, _) => (shared, either),
            (arith::MinSI, _) => (shared, both(i64::min)),
            (arith::OrI | arith::XOrI, _) => (shared, both(|a, b| a + b)),
            (arith::MaxSI | arith::MaxUI | arith::Select, _) => (shared, both(i64::max)),
            (arith::IndexCast | arith::IndexCastUI | arith::ExtSI | arith::ExtUI, _) => {
                (a.zeros, a.most.filter(|_| last.width() > 1))
            }
            _ => return,
        };
        self.within(Bounds { zeros, most });
    }
}
