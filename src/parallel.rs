//! Loops on the caller's rayon pool.
//!
//! They all go through one of rayon's, behind a `dyn`. A parallel iterator of its own for each is
//! slow to compile.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::Result;

fn each(count: usize, least: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_min_len(least).for_each(work);
}

/// The result of `work` for each of `items`, in their order. A thread takes `least` or more at a time.
pub(crate) fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    least: usize,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    each(slots.len(), least, &|i| {
        let (item, result) = &mut *slots[i].lock().unwrap_or_else(PoisonError::into_inner);
        *result = item.take().map(&work);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
}

/// The same, one at a time, or the first error in their order, which does not depend on the threads.
pub(crate) fn try_map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    map(items, 1, work).into_iter().collect()
}

/// Calls `fill` with the number and the values of each chunk of `length`.
pub(crate) fn chunks<T: Send>(
    values: &mut [T],
    length: usize,
    least: usize,
    fill: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    values.par_chunks_mut(length).with_min_len(least).enumerate().for_each(|(i, chunk)| fill(i, chunk));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    #[test]
    fn results_and_errors_keep_their_order() {
        assert_eq!(map(0..1000, 3, |i| 2 * i), Vec::from_iter((0..2000).step_by(2)));
        let failing = |i: usize| if i % 300 == 299 { Err(Error::Network(i.to_string())) } else { Ok(i) };
        assert!(matches!(try_map(0..1000, failing), Err(Error::Network(first)) if first == "299"));
    }
}
