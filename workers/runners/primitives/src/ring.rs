/// Enough inputs that no two samples in a row share one, and few enough to stay in the cache.
const CAPACITY: usize = 16;

/// The latest outputs of one operation, handed in turn to the next.
pub struct Ring<T> {
    items: Vec<T>,
    written: usize,
    read: usize,
}

impl<T> Ring<T> {
    pub fn new() -> Self {
        Self { items: Vec::with_capacity(CAPACITY), written: 0, read: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.items.iter()
    }

    pub fn push(&mut self, item: T) {
        match self.items.get_mut(self.written % CAPACITY) {
            Some(oldest) => *oldest = item,
            None => self.items.push(item),
        }
        self.written += 1;
    }

    /// The next item, going round. The ring must not be empty.
    pub fn turn(&mut self) -> &T {
        self.read += 1;
        &self.items[self.read % self.items.len()]
    }
}
