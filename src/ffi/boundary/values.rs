//! Reading arguments and writing results through the host's pointers.

use crate::error::{Error, Result, ensure, required};
use crate::ffi::ccsched_callback;
use crate::hint::rarely;
use crate::host::{Callback, Target};
use crate::limits::{CCSCHED_MAX_KEY_LENGTH, CCSCHED_NAME_SIZE};
use crate::spec::EntrySpec;
use crate::text::Name;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{self, NonNull};

/// A place for a result, which may be null. It is written without being read.
pub struct Out<T>(*mut T);

pub unsafe fn out<T>(place: *mut T) -> Out<T> {
    Out(place)
}

impl<T> Out<T> {
    pub fn require(&self) -> Result<()> {
        ensure(!self.0.is_null(), Error::Invalid(&"the pointer for the result is null"))
    }

    pub fn set(&mut self, value: T) {
        if !self.0.is_null() {
            // SAFETY: the promise made to `out`, that it is null or valid.
            unsafe { self.0.write(value) };
        }
    }
}

/// Checks the `size` field with which `T` begins. No field is cut in half by a size that passes.
fn check_size<T>(size: usize, least: usize) -> Result<()> {
    let whole_fields = size.is_multiple_of(size_of::<usize>());
    if whole_fields && (least..=size_of::<T>()).contains(&size) {
        Ok(())
    } else {
        Err(Error::BadSize)
    }
}

/// Reads a struct that begins with its size, and zeroes the fields that it lacks. A struct that is
/// refused is still read as far as it is known, so that its context can be destroyed.
#[cold]
pub unsafe fn read_sized<T: Copy + Default>(source: *const T, least: usize) -> (T, Result<()>) {
    if source.is_null() {
        return (T::default(), Err(Error::Invalid(&"the descriptor is null")));
    }
    // SAFETY: the host's struct has the `size` bytes that it claims, and any bytes are a valid `T`.
    unsafe {
        let size = source.cast::<usize>().read();

        let mut value = T::default();
        let known = (size - size % size_of::<usize>()).min(size_of::<T>());
        ptr::copy_nonoverlapping(source.cast::<u8>(), (&raw mut value).cast(), known);
        (value, check_size::<T>(size, least))
    }
}

/// Whether a struct that begins with its size is there, and has all the fields that we know.
pub unsafe fn is_whole<T>(source: *const T) -> bool {
    // SAFETY: the host's struct is null or has its size.
    !source.is_null() && unsafe { source.cast::<usize>().read() } == size_of::<T>()
}

/// Fills a struct that begins with its size, as far as that goes, and leaves the size alone.
pub unsafe fn write_sized<T>(place: *mut T, make: impl FnOnce() -> Result<T>) -> Result<()> {
    const SKIP: usize = size_of::<usize>();
    Out(place).require()?;
    // SAFETY: the host's struct has the `size` bytes that it claims, and ours at least as many.
    unsafe {
        let size = place.cast::<usize>().read();
        check_size::<T>(size, 2 * SKIP)?;
        let value = make()?;
        ptr::copy_nonoverlapping(
            (&raw const value).cast::<u8>().add(SKIP),
            place.cast::<u8>().add(SKIP),
            size - SKIP,
        );
    }
    Ok(())
}

pub fn known_flags(flags: u32, known: u32) -> Result<()> {
    ensure(flags & !known == 0, Error::Invalid(&"a flag is unknown, or does not apply here"))
}

pub fn target(target: *mut c_void) -> Result<Target> {
    required(NonNull::new(target), Error::Invalid(&"the target is null"))
}

pub fn callback(callback: ccsched_callback) -> Result<Callback> {
    required(callback, Error::Invalid(&"the callback is null"))
}

/// An entry whose callback gets its target.
#[inline]
pub fn plain_entry<'a>(object: *mut c_void, function: ccsched_callback) -> Result<EntrySpec<'a>> {
    Ok(EntrySpec::plain(Some(target(object)?), callback(function)?))
}

pub unsafe fn bytes<'a>(bytes: *const c_void, length: usize) -> Result<&'a [u8]> {
    ensure(length <= CCSCHED_MAX_KEY_LENGTH as usize, Error::Limit(&"CCSCHED_MAX_KEY_LENGTH"))?;
    if bytes.is_null() {
        rarely();
        return ensure(length == 0, Error::Invalid(&"the selector's bytes are null"))
            .map(|()| &[][..]);
    }
    // SAFETY: the host's promise that `length` bytes are there.
    Ok(unsafe { std::slice::from_raw_parts(bytes.cast(), length) })
}

pub unsafe fn name<'a>(name: *const c_char) -> Result<Option<&'a [u8]>> {
    if name.is_null() {
        return Ok(None);
    }
    // SAFETY: the host's promise that a NUL ends it.
    unsafe { bytes(name.cast(), CStr::from_ptr(name).count_bytes()).map(Some) }
}

pub fn c_name(name: &Name) -> [c_char; CCSCHED_NAME_SIZE] {
    name.padded().map(|byte| c_char::from_ne_bytes([byte]))
}
