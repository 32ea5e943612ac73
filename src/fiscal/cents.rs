//! An amount of money, as a type that no count or id can be mistaken for.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use serde::{Deserialize, Serialize};

/// An amount in its currency's minor unit.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Cents(pub i64);

impl Cents {
    pub const ZERO: Self = Self(0);

    pub fn is_zero(self) -> bool {
        self.0 == 0
    }

    pub fn is_positive(self) -> bool {
        self.0 > 0
    }

    pub fn is_negative(self) -> bool {
        self.0 < 0
    }

    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }
}

/// The bare number, like `Display`.
impl fmt::Debug for Cents {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Display for Cents {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Addition and subtraction, with an amount or a reference to one on the right.
macro_rules! arithmetic {
    ($($other:ty),*) => {$(
        impl Add<$other> for Cents {
            type Output = Self;

            fn add(self, other: $other) -> Self {
                Self(self.0 + other.0)
            }
        }

        impl Sub<$other> for Cents {
            type Output = Self;

            fn sub(self, other: $other) -> Self {
                Self(self.0 - other.0)
            }
        }

        impl AddAssign<$other> for Cents {
            fn add_assign(&mut self, other: $other) {
                self.0 += other.0;
            }
        }

        impl SubAssign<$other> for Cents {
            fn sub_assign(&mut self, other: $other) {
                self.0 -= other.0;
            }
        }
    )*};
}
arithmetic!(Cents, &Cents);

impl Neg for Cents {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

/// By a quantity or a sign.
impl Mul<i64> for Cents {
    type Output = Self;

    fn mul(self, factor: i64) -> Self {
        Self(self.0 * factor)
    }
}

/// By a quantity, dropping any remainder.
impl Div<i64> for Cents {
    type Output = Self;

    fn div(self, quantity: i64) -> Self {
        Self(self.0 / quantity)
    }
}

impl Sum for Cents {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

impl<'a> Sum<&'a Self> for Cents {
    fn sum<I: Iterator<Item = &'a Self>>(amounts: I) -> Self {
        amounts.copied().sum()
    }
}
