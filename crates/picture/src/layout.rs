//! Giving each box, frame and edge a position.
//!
//! Frames are laid out from the innermost outwards, so that a finished frame is just one more
//! rectangle in its parent, with one way in at the top and its ways out at the bottom. Inside a
//! frame, each rectangle goes in the row below the last one that leads to it. Rows are filled from
//! the top: a rectangle wants to be under the edges that reach it, an edge that passes the row gets
//! a narrow lane in it, and neighbours that overlap are pushed apart. Edges bend only between rows,
//! so none crosses a box. An edge that closes a cycle climbs up the left side of its frame.

use std::collections::BTreeMap;

use crate::code::columns;
use crate::drawing::{CodeBox, Drawing};

/// The width of a character and the height of a line, for a font of 12 pixels.
pub const CELL: [f32; 2] = [7.3, 15.0];
pub const BOX_PADDING: f32 = 6.0;
const FRAME_PADDING: f32 = 12.0;
const ROW_GAP: f32 = 26.0;
const SIDE_GAP: f32 = 16.0;
/// How far above and below a row an edge that closes a cycle turns.
const TURN: f32 = 12.0;

pub type Point = [f32; 2];

#[derive(Clone, Copy, Default)]
pub struct Rectangle {
    pub corner: Point,
    pub size: Point,
}

/// A piece of an edge. From each point it goes on to the next, and leaves and arrives vertically.
pub struct Stroke {
    pub points: Vec<Point>,
    pub has_arrow: bool,
    pub closes_cycle: bool,
}

/// The position of all that is directly in one frame, from that frame's corner.
#[derive(Default)]
pub struct FrameLayout {
    pub size: Point,
    pub children: Vec<(Child, Rectangle)>,
    pub strokes: Vec<Stroke>,
    /// Where its edge comes in, and where the edge to each box outside leaves.
    entry: f32,
    exits: Vec<(f32, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Child {
    Box(usize),
    Frame(usize),
}

/// The layout of each frame.
pub fn lay_out(drawing: &Drawing) -> Vec<FrameLayout> {
    let mut children = vec![Vec::new(); drawing.frames.len()];
    for (index, code) in drawing.boxes.iter().enumerate() {
        let frame = &drawing.frames[code.frame];
        if code.frame > 0 && frame.header == index {
            children[frame.parent].push(Child::Frame(code.frame));
        }
        children[code.frame].push(Child::Box(index));
    }
    let mut layouts = Vec::from_iter(drawing.frames.iter().map(|_| FrameLayout::default()));
    for (frame, children) in children.iter().enumerate().rev() {
        let outline = |&child: &Child| match child {
            Child::Box(index) => Tile::of_box(child, index, &drawing.boxes[index]),
            Child::Frame(inner) => {
                let FrameLayout { size, entry, ref exits, .. } = layouts[inner];
                Tile {
                    child,
                    first: drawing.frames[inner].header,
                    size,
                    entry,
                    exits: exits.clone(),
                }
            }
        };
        let tiles = Vec::from_iter(children.iter().map(outline));
        let holder = |target: usize| {
            let (mut first, mut around) = (target, drawing.boxes[target].frame);
            while around > frame {
                (first, around) = (drawing.frames[around].header, drawing.frames[around].parent);
            }
            tiles.binary_search_by_key(&first, |tile| tile.first).ok().filter(|_| around == frame)
        };
        layouts[frame] = Rows::default().fill(&tiles, holder);
    }
    layouts
}

/// Where the edges of a box leave it, from its left side. Each is under its label.
pub fn ports(code: &CodeBox, width: f32) -> impl Iterator<Item = f32> {
    let mut left = (width - label_widths(code).sum::<f32>()) / 2.0;
    label_widths(code).map(move |width| {
        left += width;
        left - width / 2.0
    })
}

fn label_widths(code: &CodeBox) -> impl Iterator<Item = f32> {
    code.exits.iter().map(|exit| (columns(&exit.label) + 2) as f32 * CELL[0])
}

/// A box or a finished frame, as its parent sees it.
struct Tile {
    child: Child,
    /// The box that an edge into it reaches.
    first: usize,
    size: Point,
    entry: f32,
    exits: Vec<(f32, usize)>,
}

impl Tile {
    fn of_box(child: Child, first: usize, code: &CodeBox) -> Self {
        let longest = code.lines.iter().map(|line| columns(&line.plain())).max().unwrap_or(0);
        let width = (longest as f32 * CELL[0]).max(label_widths(code).sum()) + 2.0 * BOX_PADDING;
        let has_labels = code.exits.iter().any(|exit| !exit.label.is_empty());
        let height =
            (code.lines.len() + usize::from(has_labels)) as f32 * CELL[1] + 2.0 * BOX_PADDING;
        let exits = ports(code, width).zip(code.exits.iter().map(|exit| exit.target)).collect();
        Self { child, first, size: [width, height], entry: width / 2.0, exits }
    }
}

/// Where an edge is going: to a tile of this frame, or out of it to a box.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LayoutGoal {
    Tile(usize),
    Outside(usize),
}

/// A tile or a lane in one row.
struct Seat {
    goal: LayoutGoal,
    /// Where the edges for it are, at the bottom of the row above.
    sources: Vec<f32>,
    /// Its left side: first as it would like it, then as it is.
    left: f32,
    width: f32,
    is_lane: bool,
}

/// One frame, part filled.
#[derive(Default)]
struct Rows {
    layout: FrameLayout,
    /// The bottom of the last row.
    bottom: f32,
    /// The edges that have come that far.
    open: BTreeMap<LayoutGoal, Vec<f32>>,
    /// The start of each edge that closes a cycle, the bottom of its row, and its tile.
    cycles: Vec<(Point, f32, usize)>,
}

impl Rows {
    fn fill(mut self, tiles: &[Tile], holder: impl Fn(usize) -> Option<usize>) -> FrameLayout {
        let goal = |target| holder(target).map_or(LayoutGoal::Outside(target), LayoutGoal::Tile);
        let (mut depths, mut rows) = (vec![0; tiles.len()], Vec::<Vec<usize>>::new());
        for (index, tile) in tiles.iter().enumerate() {
            for next in tile.exits.iter().filter_map(|exit| holder(exit.1)).filter(|&it| it > index)
            {
                depths[next] = depths[next].max(depths[index] + 1);
            }
            rows.resize(rows.len().max(depths[index] + 1), Vec::new());
            rows[depths[index]].push(index);
        }
        self.layout.children =
            tiles.iter().map(|tile| (tile.child, Rectangle::default())).collect();
        self.open.insert(LayoutGoal::Tile(0), vec![0.0]);
        for row in &rows {
            self.add_row(tiles, row, &goal);
        }
        self.leave();
        self.close_cycles(tiles);
        self.move_to_corner()
    }

    fn add_row(&mut self, tiles: &[Tile], row: &[usize], goal: &impl Fn(usize) -> LayoutGoal) {
        let mut seats = Vec::new();
        for &index in row {
            let (goal, tile) = (LayoutGoal::Tile(index), &tiles[index]);
            let sources = self.open.remove(&goal).unwrap_or_default();
            let left = mean(&sources) - tile.entry;
            seats.push(Seat { goal, sources, left, width: tile.size[0], is_lane: false });
        }
        seats.extend(self.lanes());
        seats.sort_by(|a, b| mean(&a.sources).total_cmp(&mean(&b.sources)));
        push_apart(&mut seats);
        let entry = |seat: &Seat| match seat.goal {
            LayoutGoal::Tile(index) if !seat.is_lane => seat.left + tiles[index].entry,
            _ => seat.left,
        };
        let spans =
            seats.iter().flat_map(|seat| seat.sources.iter().map(|x| (x - entry(seat)).abs()));
        let top = self.bottom + ROW_GAP + (spans.fold(0.0, f32::max) / 16.0).min(2.0 * ROW_GAP);
        let bottom = top + row.iter().map(|&index| tiles[index].size[1]).fold(0.0, f32::max);
        for seat in &seats {
            let tile = if let (LayoutGoal::Tile(index), false) = (seat.goal, seat.is_lane) {
                Some(index)
            } else {
                None
            };
            let has_arrow = tile.is_some_and(|index| matches!(tiles[index].child, Child::Box(_)));
            self.gather(&seat.sources, [entry(seat), top], has_arrow);
            let Some(index) = tile else {
                self.descend([seat.left, top], bottom, seat.goal);
                continue;
            };
            let size = tiles[index].size;
            self.layout.children[index].1 = Rectangle { corner: [seat.left, top], size };
            for &(port, target) in &tiles[index].exits {
                let start = [seat.left + port, top + size[1]];
                match goal(target) {
                    LayoutGoal::Tile(earlier) if earlier <= index => {
                        self.cycles.push((start, bottom, earlier))
                    }
                    goal => self.descend(start, bottom, goal),
                }
            }
        }
        self.bottom = bottom;
    }

    /// One lane for the open edges to each goal.
    fn lanes(&mut self) -> Vec<Seat> {
        let lane = |(goal, sources): (_, Vec<f32>)| Seat {
            goal,
            left: mean(&sources),
            sources,
            width: 0.0,
            is_lane: true,
        };
        std::mem::take(&mut self.open).into_iter().map(lane).collect()
    }

    fn gather(&mut self, sources: &[f32], end: Point, has_arrow: bool) {
        let stroke =
            |&x| Stroke { points: vec![[x, self.bottom], end], has_arrow, closes_cycle: false };
        self.layout.strokes.extend(sources.iter().map(stroke));
    }

    fn descend(&mut self, start: Point, bottom: f32, goal: LayoutGoal) {
        if start[1] < bottom {
            let points = vec![start, [start[0], bottom]];
            self.layout.strokes.push(Stroke { points, has_arrow: false, closes_cycle: false });
        }
        self.open.entry(goal).or_default().push(start[0]);
    }

    /// Leads the edges that are still open to the bottom of the frame, under its way in.
    fn leave(&mut self) {
        let mut lanes = self.lanes();
        lanes.sort_by(|a, b| a.left.total_cmp(&b.left));
        lanes.iter_mut().for_each(|lane| lane.left = 0.0);
        push_apart(&mut lanes);
        let bottom = self.bottom + ROW_GAP;
        for lane in lanes {
            self.gather(&lane.sources, [lane.left, bottom], false);
            if let LayoutGoal::Outside(target) = lane.goal {
                self.layout.exits.push((lane.left, target));
            }
        }
        self.bottom = bottom;
    }

    fn close_cycles(&mut self, tiles: &[Tile]) {
        let [mut side, _] = self.extent();
        for &(start, row_bottom, index) in &self.cycles {
            side -= TURN;
            let [left, top] = self.layout.children[index].1.corner;
            let (end, below, above) =
                (left + tiles[index].entry - 9.0, row_bottom + TURN / 2.0, top - TURN);
            let points = vec![
                start,
                [start[0], below],
                [side, below],
                [side, above],
                [end, above],
                [end, top],
            ];
            self.layout.strokes.push(Stroke { points, has_arrow: true, closes_cycle: true });
        }
    }

    /// The leftmost and the rightmost position that anything has, with room for the frame's title.
    fn extent(&self) -> [f32; 2] {
        let sides = self
            .layout
            .children
            .iter()
            .flat_map(|(_, it)| [it.corner[0], it.corner[0] + it.size[0]]);
        let points = self.layout.strokes.iter().flat_map(|it| &it.points).map(|point| point[0]);
        sides
            .chain(points)
            .fold([0.0, 9.0 * CELL[0]], |[least, most], x| [x.min(least), x.max(most)])
    }

    fn move_to_corner(self) -> FrameLayout {
        let ([least, most], mut layout) = (self.extent(), self.layout);
        let shift = FRAME_PADDING - least;
        let corners = layout.children.iter_mut().map(|(_, it)| &mut it.corner);
        let points = layout.strokes.iter_mut().flat_map(|it| &mut it.points);
        corners.chain(points).for_each(|point| point[0] += shift);
        layout.exits.iter_mut().for_each(|exit| exit.0 += shift);
        FrameLayout { size: [most + shift + FRAME_PADDING, self.bottom], entry: shift, ..layout }
    }
}

fn mean(positions: &[f32]) -> f32 {
    positions.iter().sum::<f32>() / positions.len().max(1) as f32
}

/// Moves seats that are in order as little as it takes to part them. Neighbours that overlap are
/// joined into a group, which sits at the weighted mean of what its members want. Lanes weigh little.
fn push_apart(seats: &mut [Seat]) {
    // Less the room that all the seats before it take, a seat's position must never decrease.
    let mut groups = Vec::<(usize, f32, f32)>::new();
    let mut room = 0.0;
    for (index, seat) in seats.iter().enumerate() {
        let (mut first, mut position, mut weight) =
            (index, seat.left - room, if seat.is_lane { 0.02 } else { 1.0 });
        while let Some((earlier, other, more)) = groups.pop_if(|group| group.1 > position) {
            position = (position * weight + other * more) / (weight + more);
            (first, weight) = (earlier, weight + more);
        }
        groups.push((first, position, weight));
        room += seat.width + SIDE_GAP;
    }
    for (index, seat) in seats.iter_mut().enumerate().rev() {
        room -= seat.width + SIDE_GAP;
        groups.pop_if(|group| group.0 > index);
        seat.left = room + groups.last().map_or(0.0, |group| group.1);
    }
}
