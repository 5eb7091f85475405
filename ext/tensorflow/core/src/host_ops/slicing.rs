//! Ops that take a small part of a tensor, which may itself be large.

use ndarray::Slice;
use smallvec::SmallVec;

use super::arguments::{all_integers, axis_in};
use super::layout::{rearrange, Rearrangement};
use super::{small_count, small_output, Arguments};
use crate::host::HostTensor;
use crate::tf::shape::Dims;

/// The positions that a slice takes along one axis. There is at least one.
#[derive(Clone, Copy)]
struct Positions {
    first: i64,
    count: i64,
    step: i64,
}

impl Positions {
    fn run(first: i64, count: i64) -> Self {
        Self {
            first,
            count,
            step: 1,
        }
    }

    /// As a slice in Python: a negative bound counts from the end, and both are cut to the axis.
    fn between(begin: Option<i64>, end: Option<i64>, step: i64, size: i64) -> Option<Self> {
        let (low, high) = if step > 0 { (0, size) } else { (-1, size - 1) };
        let (open_begin, open_end) = if step > 0 { (low, high) } else { (high, low) };
        let place = |bound: i64| if bound < 0 { bound + size } else { bound }.clamp(low, high);
        let first = begin.map_or(open_begin, place);
        let span = end.map_or(open_end, place) - first;
        if span == 0 || span.signum() != step.signum() {
            return None;
        }
        Some(match span.unsigned_abs().div_ceil(step.unsigned_abs()) {
            1 => Self::run(first, 1),
            count => Self {
                first,
                count: count as i64,
                step,
            },
        })
    }

    /// With a negative step, ndarray walks the same range from its end.
    fn to_slice(self) -> Slice {
        let last = self.first + (self.count - 1) * self.step;
        let (low, high) = (self.first.min(last), self.first.max(last));
        Slice::new(low as isize, Some(high as isize + 1), self.step as isize)
    }
}

/// `StridedSlice`'s attrs, each with one bit for each index.
struct Masks {
    begin: i64,
    end: i64,
    ellipsis: i64,
    new_axis: i64,
    shrink: i64,
}

impl Masks {
    /// Takes only masks in which each index is of one kind.
    fn new(arguments: &Arguments, index_count: usize) -> Option<Self> {
        let mask = |name| arguments.int(name).filter(|mask| mask >> index_count == 0);
        let masks = Self {
            begin: mask("begin_mask")?,
            end: mask("end_mask")?,
            ellipsis: mask("ellipsis_mask")?,
            new_axis: mask("new_axis_mask")?,
            shrink: mask("shrink_axis_mask")?,
        };
        let kinds = [
            masks.begin | masks.end,
            masks.ellipsis,
            masks.new_axis,
            masks.shrink,
        ];
        let kinds_overlap = kinds.iter().sum::<i64>() != kinds.iter().fold(0, |all, one| all | one);
        (!kinds_overlap && masks.ellipsis.count_ones() <= 1).then_some(masks)
    }
}

/// What is taken of each axis so far, and the shape that this gives.
struct Selection<'a> {
    source_dims: &'a [i64],
    taken: SmallVec<[Positions; 8]>,
    dims: Dims,
}

impl Selection<'_> {
    fn next_size(&self) -> Option<i64> {
        self.source_dims.get(self.taken.len()).copied()
    }

    fn take(&mut self, positions: Positions) {
        self.taken.push(positions);
        self.dims.push(positions.count);
    }

    fn take_whole_axes(&mut self, count: usize) -> Option<()> {
        for _ in 0..count {
            self.take(Positions::run(0, self.next_size()?));
        }
        Some(())
    }

    fn drop_axis_at(&mut self, index: i64) -> Option<()> {
        let position = axis_in(index, self.next_size()? as usize)?;
        self.taken.push(Positions::run(position as i64, 1));
        Some(())
    }

    /// The index of the first element, if all follow it without a gap.
    fn contiguous_start(&self) -> Option<usize> {
        let mut axes = self.taken.iter().zip(self.source_dims);
        let start = axes
            .clone()
            .fold(0, |start, (own, size)| start * size + own.first);
        let is_contiguous = match axes.find(|(own, _)| own.count > 1) {
            Some((outer, _)) => {
                outer.step == 1 && axes.all(|(own, &size)| own.step == 1 && own.count == size)
            }
            None => true,
        };
        is_contiguous.then_some(start as usize)
    }
}

pub fn strided_slice(arguments: &Arguments) -> Option<HostTensor> {
    let source = arguments.inputs[0];
    if source.element_count() == 0 {
        return None;
    }
    let selection = select(arguments, source.dims())?;
    small_count(&selection.dims)?;
    if let Some(start) = selection.contiguous_start() {
        return source.view(start, &selection.dims).ok();
    }
    let slices = Vec::from_iter(selection.taken.iter().map(|own| own.to_slice()));
    rearrange(source, Rearrangement::Slices(&slices), &selection.dims)
}

/// The `StridedSlice` that takes one position of the first axis.
pub fn row(source: &HostTensor, index: i64) -> Option<HostTensor> {
    let (&size, dims) = source.dims().split_first()?;
    let position = axis_in(index, size as usize)?;
    source.view(position * small_count(dims)?, dims).ok()
}

fn select<'a>(arguments: &Arguments, source_dims: &'a [i64]) -> Option<Selection<'a>> {
    let begins = arguments.vector(1)?;
    let ends = arguments.vector(2)?;
    let steps = arguments.vector(3)?;
    let count = begins.len();
    if ends.len() != count || steps.len() != count || steps.contains(&0) {
        return None;
    }
    let masks = Masks::new(arguments, count)?;
    let named_axes = count - (masks.ellipsis | masks.new_axis).count_ones() as usize;
    let spare_axes = source_dims.len().checked_sub(named_axes)?;
    let mut selection = Selection {
        source_dims,
        taken: SmallVec::new(),
        dims: Dims::new(),
    };
    for index in 0..count {
        let is_in = |mask: i64| mask & (1 << index) != 0;
        if is_in(masks.ellipsis) {
            selection.take_whole_axes(spare_axes)?;
        } else if is_in(masks.new_axis) {
            selection.dims.push(1);
        } else if is_in(masks.shrink) {
            selection.drop_axis_at((steps[index] == 1).then_some(begins[index])?)?;
        } else {
            let begin = (!is_in(masks.begin)).then_some(begins[index]);
            let end = (!is_in(masks.end)).then_some(ends[index]);
            selection.take(Positions::between(
                begin,
                end,
                steps[index],
                selection.next_size()?,
            )?);
        }
    }
    selection.take_whole_axes(source_dims.len() - selection.taken.len())?;
    Some(selection)
}

/// `GatherV2` without batch axes.
pub fn gather(arguments: &Arguments) -> Option<HostTensor> {
    let &[source, indices, _] = arguments.inputs else {
        return None;
    };
    if arguments.int("batch_dims")? != 0 || source.element_count() == 0 {
        return None;
    }
    let axis = axis_in(arguments.scalar(2)?, source.dims().len())?;
    let (before, rest) = source.dims().split_at(axis);
    let (&size, after) = rest.split_first()?;
    let dims = [before, indices.dims(), after].concat();
    let mut output = small_output::<u8>(source.dtype(), &dims)?;
    let indices = all_integers(indices)?;
    if indices.iter().any(|index| !(0..size).contains(index)) {
        return None;
    }
    let item_bytes = after.iter().product::<i64>() as usize * source.dtype().size();
    for items in source.bytes().chunks_exact(size as usize * item_bytes) {
        for &index in &indices {
            output.extend_from_slice(&items[index as usize * item_bytes..][..item_bytes]);
        }
    }
    Some(output.finish())
}
