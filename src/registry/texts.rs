//! Names and long keys. They are kept apart from the entries, so that those without pay nothing.

use super::Flags;
use crate::error::Result;
use crate::host::Target;
use crate::spec::EntrySpec;
use crate::store::{
    BufferPool, Heap, Table, Vec, add_to_table, copy_of, hash_word, reserve_table, trim_table,
};

/// Whose text it is. The numbers are those of entries' ids.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextOf {
    Update(u32),
    Timer(u32),
    /// The long selector of a timer.
    Key(u32),
    Target(Target),
}

type Text = (TextOf, Vec<u8>);

/// The copies made for an entry that is about to be added.
#[derive(Default)]
struct Prepared {
    name: Option<Vec<u8>>,
    target_name: Option<Vec<u8>>,
    key: Option<Vec<u8>>,
}

pub struct Texts {
    table: Table<Text>,
    prepared: Prepared,
    /// Only once there has been a restore, since a rollback copies all texts in every frame.
    pool: Option<BufferPool>,
}

fn hash(of: TextOf) -> u64 {
    hash_word(match of {
        TextOf::Update(id) => u64::from(id) << 2,
        TextOf::Timer(id) => u64::from(id) << 2 | 1,
        TextOf::Key(id) => u64::from(id) << 2 | 2,
        TextOf::Target(target) => target.addr().get() as u64,
    })
}

fn rehash(text: &Text) -> u64 {
    hash(text.0)
}

impl Texts {
    pub fn new(heap: Heap) -> Self {
        Self { table: Table::new_in(heap), prepared: Prepared::default(), pool: None }
    }

    pub fn is_empty(&self) -> bool {
        self.table.is_empty()
    }

    pub fn get(&self, of: TextOf) -> Option<&[u8]> {
        self.table.find(hash(of), |text| text.0 == of).map(|text| &text.1[..])
    }

    /// Copies a new entry's texts. Returns whether it has any; if so, `commit` must follow.
    pub fn prepare(&mut self, spec: &EntrySpec, long_key: Option<&[u8]>) -> Result<bool> {
        if spec.name.is_none() && spec.target_name.is_none() && long_key.is_none() {
            return Ok(false);
        }
        self.copy(spec.name, spec.target.and(spec.target_name), long_key).map(|()| true)
    }

    #[cold]
    fn copy(
        &mut self,
        name: Option<&[u8]>,
        target_name: Option<&[u8]>,
        key: Option<&[u8]>,
    ) -> Result<()> {
        reserve_table(&mut self.table, 3, rehash)?;
        let heap = *self.table.allocator();
        let mut copy = |text: Option<&[u8]>| match &mut self.pool {
            Some(pool) => text.map(|text| pool.copy_of(text)).transpose(),
            None => text.map(|text| copy_of(text, heap)).transpose(),
        };
        self.prepared =
            Prepared { name: copy(name)?, target_name: copy(target_name)?, key: copy(key)? };
        Ok(())
    }

    /// Gives the prepared texts to an entry and its target. Returns the flags that the entry gets.
    #[cold]
    pub fn commit(&mut self, entry: TextOf, target: Option<Target>) -> Flags {
        let Prepared { name, target_name, key } = std::mem::take(&mut self.prepared);
        let mut flags = Flags::empty();
        if let Some(name) = name {
            flags |= Flags::NAMED;
            self.set(entry, name);
        }
        if let (Some(key), TextOf::Timer(id)) = (key, entry) {
            flags |= Flags::LONG_KEY;
            self.set(TextOf::Key(id), key);
        }
        if let Some((target, name)) = target.zip(target_name) {
            self.set(TextOf::Target(target), name);
        }
        flags
    }

    fn set(&mut self, of: TextOf, bytes: Vec<u8>) {
        self.remove(of);
        add_to_table(&mut self.table, (of, bytes), rehash);
    }

    #[cold]
    pub fn remove(&mut self, of: TextOf) {
        if let Ok(found) = self.table.find_entry(hash(of), |text| text.0 == of) {
            let ((_, bytes), _) = found.remove();
            if let Some(pool) = &mut self.pool {
                pool.give_back(bytes);
            }
        }
    }

    pub fn remove_target(&mut self, target: Target) {
        if !self.is_empty() {
            self.remove(TextOf::Target(target));
        }
    }

    /// Forgets all texts, and from now on keeps the memory of those that go, until `trim`.
    pub fn clear(&mut self) {
        let pool = self.pool.get_or_insert(BufferPool::new(*self.table.allocator()));
        self.table.drain().for_each(|(_, bytes)| pool.give_back(bytes));
    }

    pub fn trim(&mut self) {
        self.pool = None;
        trim_table(&mut self.table, 0, rehash);
    }
}
