//! Writing and reading numbers, least significant byte first.

use crate::error::{Error, Result};
use crate::limits::CCSCHED_MAX_KEY_LENGTH;

pub const CUT_OFF: Error = Error::Damaged(&"it is cut off");

/// A number in a record.
pub trait Field: Sized {
    fn put(self, record: &mut &mut [u8]);
    fn take(record: &mut &[u8]) -> Self;
}

macro_rules! fields {
    ($($number:ty),*) => {$(
        impl Field for $number {
            #[inline]
            fn put(self, record: &mut &mut [u8]) {
                let (own, rest) = std::mem::take(record).split_first_chunk_mut().expect("it fits");
                (*own, *record) = (self.to_le_bytes(), rest);
            }

            #[inline]
            fn take(record: &mut &[u8]) -> Self {
                let (own, rest) = record.split_first_chunk().expect("it fits");
                *record = rest;
                Self::from_le_bytes(*own)
            }
        }
    )*};
}

fields!(u8, u32, i32, u64, i64, f64);

/// Fields that are stored one after another, with no padding.
pub trait Record {
    const SIZE: usize;
    /// Each of these moves `bytes` on, which must be long enough.
    fn write(self, bytes: &mut &mut [u8]);
    fn read(bytes: &mut &[u8]) -> Self;
}

/// Declares a struct whose fields are stored in the order given.
macro_rules! record {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $number:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $number,)*
        }

        impl Record for $name {
            const SIZE: usize = 0 $(+ size_of::<$number>())*;

            #[inline(always)]
            fn write(self, bytes: &mut &mut [u8]) {
                $(self.$field.put(bytes);)*
            }

            #[inline(always)]
            fn read(bytes: &mut &[u8]) -> Self {
                Self { $($field: Field::take(bytes),)* }
            }
        }
    };
}

pub(super) use record;

/// It writes what fits, and counts the rest.
pub struct Writer<'a> {
    pub rest: &'a mut [u8],
    /// The bytes that did not fit.
    pub excess: usize,
}

impl<'a> Writer<'a> {
    #[inline]
    pub fn room(&mut self, size: usize) -> Option<&'a mut [u8]> {
        if size > self.rest.len() {
            self.excess = self.excess.saturating_add(size - self.rest.len());
            self.rest = &mut [];
            return None;
        }
        self.rest.split_off_mut(..size)
    }

    #[inline]
    pub fn record<R: Record>(&mut self, record: R) {
        if let Some(mut room) = self.room(R::SIZE) {
            record.write(&mut room);
        }
    }

    /// Writes a length, and then the bytes.
    #[inline]
    pub fn text(&mut self, text: &[u8]) {
        if let Some(mut room) = self.room(size_of::<u32>() + text.len()) {
            (text.len() as u32).put(&mut room);
            room.copy_from_slice(text);
        }
    }
}

pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub fn take(&mut self, size: usize) -> Result<&'a [u8]> {
        self.0.split_off(..size).ok_or(CUT_OFF)
    }

    #[inline]
    pub fn record<R: Record>(&mut self) -> Result<R> {
        Ok(R::read(&mut self.take(R::SIZE)?))
    }

    pub fn text(&mut self) -> Result<&'a [u8]> {
        match u32::take(&mut self.take(size_of::<u32>())?) {
            len @ ..=CCSCHED_MAX_KEY_LENGTH => self.take(len as usize),
            _ => Err(Error::Damaged(&"a key or a name is too long")),
        }
    }
}
