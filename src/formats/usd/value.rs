//! The values that the fields of a USD layer hold.

use glam::{Affine3A, Mat4, Quat, Vec3};

/// The types that are made of floats. Each has its number in the binary format.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tuple {
    Float = 8,
    Matrix4d = 15,
    /// Its real part comes last.
    Quatf = 17,
    Float2 = 20,
    Float3 = 24,
    Half3 = 25,
    Float4 = 28,
}

#[derive(Clone, PartialEq)]
pub(super) enum Value {
    Bool(bool),
    Int(i32),
    Double(f64),
    Token(String),
    Text(String),
    Asset(String),
    One(Tuple, Vec<f32>),
    Array(Tuple, Vec<f32>),
    Ints(Vec<i32>),
    Tokens(Vec<String>),
    /// A dictionary with one entry of text.
    Entry(&'static str, String),
}

impl Tuple {
    pub fn width(self) -> usize {
        match self {
            Self::Float => 1,
            Self::Float2 => 2,
            Self::Float3 | Self::Half3 => 3,
            Self::Float4 | Self::Quatf => 4,
            Self::Matrix4d => 16,
        }
    }
}

impl From<f32> for Value {
    fn from(value: f32) -> Self {
        Self::One(Tuple::Float, vec![value])
    }
}

impl From<Vec3> for Value {
    fn from(value: Vec3) -> Self {
        Self::One(Tuple::Float3, value.to_array().into())
    }
}

impl From<glam::Vec4> for Value {
    fn from(value: glam::Vec4) -> Self {
        Self::One(Tuple::Float4, value.to_array().into())
    }
}

impl From<Quat> for Value {
    fn from(value: Quat) -> Self {
        Self::One(Tuple::Quatf, value.to_array().into())
    }
}

pub(super) fn token(name: &str) -> Value {
    Value::Token(name.to_owned())
}

pub(super) fn tokens<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> Value {
    Value::Tokens(names.into_iter().map(|name| name.as_ref().to_owned()).collect())
}

pub(super) fn array<const N: usize>(kind: Tuple, values: impl IntoIterator<Item = [f32; N]>) -> Value {
    Value::Array(kind, values.into_iter().flatten().collect())
}

pub(super) fn vectors(values: impl IntoIterator<Item = Vec3>) -> Value {
    array(Tuple::Float3, values.into_iter().map(Into::<[f32; 3]>::into))
}

pub(super) fn integers(values: impl IntoIterator<Item = u32>) -> Value {
    Value::Ints(values.into_iter().map(u32::cast_signed).collect())
}

/// USD's matrices act on rows, so their rows are glam's columns.
pub(super) fn matrices(values: impl IntoIterator<Item = Affine3A>) -> Value {
    array(Tuple::Matrix4d, values.into_iter().map(|value| Mat4::from(value).to_cols_array()))
}
