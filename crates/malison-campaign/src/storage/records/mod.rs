//! The stored JSON of each type. It is defined here and not on the types, so that a change to a type or to the API's
//! JSON cannot change the file format.
//!
//! Each record is a serde "remote" definition, which the compiler checks against its type.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_with::{DeserializeAs, SerializeAs};

/// Selects the stored form of a type, as in `#[serde(with = "As::<Vec<Record>>")]`.
pub struct Record;

/// Declares the record that stores each type.
macro_rules! stored_as {
    ($($type:ty => $record:ty,)*) => {$(
        impl serde_with::SerializeAs<$type> for super::Record {
            fn serialize_as<S: serde::Serializer>(value: &$type, serializer: S) -> Result<S::Ok, S::Error> {
                <$record>::serialize(value, serializer)
            }
        }

        impl<'de> serde_with::DeserializeAs<'de, $type> for super::Record {
            fn deserialize_as<D: serde::Deserializer<'de>>(deserializer: D) -> Result<$type, D::Error> {
                <$record>::deserialize(deserializer)
            }
        }
    )*};
}

mod commands;
mod events;
mod requests;

/// A value that is read from its stored form.
pub struct Stored<T>(pub T);

/// A value that is written in its stored form.
pub struct StoredRef<'a, T>(pub &'a T);

impl<T> Serialize for StoredRef<'_, T>
where
    Record: SerializeAs<T>,
{
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Record::serialize_as(self.0, serializer)
    }
}

impl<'de, T> Deserialize<'de> for Stored<T>
where
    Record: DeserializeAs<'de, T>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Record::deserialize_as(deserializer).map(Self)
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
