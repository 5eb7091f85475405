//! Keeps values alive while Rust uses what they wrap.

use magnus::value::ReprValue;
use magnus::{Error, RArray, Ruby, TypedData, Value};

use super::arrays::{item, items};
use super::values::wrapped;

/// A list of values that the garbage collector sees for as long as the list is on the stack.
/// Like any of magnus's values, it must not be put on the heap.
pub struct Rooted {
    inline: [Value; Self::INLINE],
    len: usize,
    overflow: Option<RArray>,
}

impl Rooted {
    const INLINE: usize = 8;

    pub fn new(ruby: &Ruby) -> Self {
        Self {
            inline: [ruby.qnil().as_value(); Self::INLINE],
            len: 0,
            overflow: None,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, ruby: &Ruby, object: Value) -> Result<(), Error> {
        self.len += 1;
        if self.len > Self::INLINE && self.overflow.is_none() {
            self.overflow = Some(ruby.ary_new());
        }
        self.set(self.len - 1, object)
    }

    pub fn extend(&mut self, ruby: &Ruby, array: RArray) -> Result<(), Error> {
        items(array).try_for_each(|object| self.push(ruby, object))
    }

    pub fn set(&mut self, index: usize, object: Value) -> Result<(), Error> {
        match self.overflow.filter(|_| index >= Self::INLINE) {
            Some(overflow) => overflow.store((index - Self::INLINE) as isize, object)?,
            None => self.inline[index] = object,
        }
        Ok(())
    }

    pub fn get(&self, index: usize) -> Value {
        match self.overflow.filter(|_| index >= Self::INLINE) {
            Some(overflow) => {
                item(overflow, index - Self::INLINE).expect("the index is below the length")
            }
            None => self.inline[index],
        }
    }

    pub fn wrapped<T: TypedData>(&self, index: usize) -> Option<&T> {
        // SAFETY: the list keeps the object alive while it is borrowed, and compaction never moves
        // the box.
        wrapped::<T>(&self.get(index)).map(|inner| unsafe { &*std::ptr::from_ref(inner) })
    }

    pub fn to_array(&self, ruby: &Ruby) -> RArray {
        match self.overflow {
            None => ruby.ary_new_from_values(&self.inline[..self.len]),
            Some(_) => ruby.ary_from_iter((0..self.len).map(|index| self.get(index))),
        }
    }
}

impl Drop for Rooted {
    fn drop(&mut self) {
        // Keeps the optimiser from reusing these stack slots earlier.
        std::hint::black_box(&*self);
    }
}
