//! Sorts by a float, with one sort compiled for every kind of item.

/// Where each place is to get its item from.
fn order(keys: &[f32]) -> Vec<usize> {
    let mut order: Vec<_> = (0..keys.len()).collect();
    order.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    order
}

pub(crate) trait SortByFloat<T> {
    /// From the least key up. Items with equal keys keep their order.
    fn sort_by_float(&mut self, key: impl FnMut(&T) -> f32);
}

impl<T> SortByFloat<T> for [T] {
    fn sort_by_float(&mut self, key: impl FnMut(&T) -> f32) {
        let mut order = order(&self.iter().map(key).collect::<Vec<_>>());
        for start in 0..order.len() {
            // Round a cycle, and mark each of its places as done.
            let mut at = start;
            loop {
                let from = std::mem::replace(&mut order[at], at);
                if from == start || from == at {
                    break;
                }
                self.swap(at, from);
                at = from;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_a_stable_sort() {
        let mut items: Vec<_> = (0..500_u32).map(|i| ((i * 7919 % 61) as f32 - 30.0, i)).collect();
        let mut expected = items.clone();
        expected.sort_by(|a, b| a.0.total_cmp(&b.0));
        items.sort_by_float(|item| item.0);
        assert_eq!(items, expected);
    }
}
