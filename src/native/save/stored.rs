//! Numbers and records as bytes: least significant first, one after another, with no padding.
//!
//! A crate could derive this, but every game that builds the library would then compile a parser of
//! Rust as well.

pub trait Stored {
    const SIZE: usize;
    /// Each of these moves `bytes` on, which must be long enough.
    fn write(&self, bytes: &mut &mut [u8]);
    fn read(bytes: &mut &[u8]) -> Self;
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Stored for $number {
            const SIZE: usize = size_of::<Self>();

            fn write(&self, bytes: &mut &mut [u8]) {
                let (own, rest) = std::mem::take(bytes).split_first_chunk_mut().expect("it fits");
                (*own, *bytes) = (self.to_le_bytes(), rest);
            }

            fn read(bytes: &mut &[u8]) -> Self {
                let (own, rest) = bytes.split_first_chunk().expect("it fits");
                *bytes = rest;
                Self::from_le_bytes(*own)
            }
        }
    )*};
}

numbers!(u8, u32, i32, u64, i64, f64);

/// Declares structs whose fields are stored in the order given.
macro_rules! records {
    ($($(#[$doc:meta])* struct $name:ident {
        $($(#[$field_doc:meta])* $field:ident: $number:ty,)*
    })*) => {$(
        $(#[$doc])*
        pub struct $name {
            $($(#[$field_doc])* pub $field: $number,)*
        }

        impl Stored for $name {
            const SIZE: usize = 0 $(+ <$number>::SIZE)*;

            #[inline(always)] // The caller's test of the length then stands for those of the fields.
            fn write(&self, bytes: &mut &mut [u8]) {
                $(self.$field.write(bytes);)*
            }

            #[inline(always)] // As above.
            fn read(bytes: &mut &[u8]) -> Self {
                Self { $($field: Stored::read(bytes),)* }
            }
        }
    )*};
}

pub(super) use records;
