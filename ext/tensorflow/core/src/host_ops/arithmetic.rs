//! The rules of the elementwise ops that have a case to decline, or that differ from Rust's own.

pub mod float {
    use crate::host_ops::number::Float;

    /// Of two NaNs the CPU passes on the first, and a compiler may swap the operands.
    #[inline(always)]
    fn unless_nans_differ<T: Float>(x: T, y: T, result: T) -> Option<T> {
        let differ = x.is_nan() & y.is_nan() & !x.has_same_bits(y);
        (!differ).then_some(result)
    }

    #[inline(always)]
    pub fn add<T: Float>(x: T, y: T) -> Option<T> {
        unless_nans_differ(x, y, x + y)
    }

    #[inline(always)]
    pub fn subtract<T: Float>(x: T, y: T) -> Option<T> {
        unless_nans_differ(x, y, x - y)
    }

    #[inline(always)]
    pub fn multiply<T: Float>(x: T, y: T) -> Option<T> {
        unless_nans_differ(x, y, x * y)
    }

    #[inline(always)]
    pub fn divide<T: Float>(x: T, y: T) -> Option<T> {
        unless_nans_differ(x, y, x / y)
    }

    #[inline(always)]
    pub fn squared_difference<T: Float>(x: T, y: T) -> Option<T> {
        unless_nans_differ(x, y, (x - y) * (x - y))
    }

    /// Which NaN comes out of a library function depends on the library.
    #[inline(always)]
    pub fn unless_nan<T: Float>(result: T) -> Option<T> {
        (!result.is_nan()).then_some(result)
    }

    #[inline(always)]
    pub fn floor_divide<T: Float>(x: T, y: T) -> Option<T> {
        let quotient = x / y;
        unless_nan(quotient.floor()).filter(|_| !quotient.may_be_flushed())
    }

    /// The remainder has the sign of the divisor.
    #[inline(always)]
    pub fn floor_modulo<T: Float>(x: T, y: T) -> Option<T> {
        let (remainder, zero) = (x % y, T::zero());
        let signs_differ = remainder != zero && (remainder < zero) != (y < zero);
        let result = if signs_differ {
            remainder + y
        } else {
            remainder
        };
        unless_nan(result).filter(|_| !remainder.may_be_flushed())
    }

    /// Between the two zeros, or beside a NaN, a kernel's choice depends on the element's position.
    #[inline(always)]
    fn are_ordered<T: Float>(x: T, y: T) -> bool {
        (x < y) | (x > y) | ((x == y) & x.has_same_bits(y))
    }

    #[inline(always)]
    pub fn maximum<T: Float>(x: T, y: T) -> Option<T> {
        are_ordered(x, y).then_some(if x > y { x } else { y })
    }

    #[inline(always)]
    pub fn minimum<T: Float>(x: T, y: T) -> Option<T> {
        are_ordered(x, y).then_some(if x < y { x } else { y })
    }

    /// A product, so a negative gradient that is cut off becomes -0.
    #[inline(always)]
    pub fn relu_gradient<T: Float>(gradient: T, x: T) -> Option<T> {
        let factor = if x > T::zero() { T::one() } else { T::zero() };
        unless_nan(gradient * factor)
    }
}

pub mod integer {
    use crate::host_ops::number::Integer;

    /// Rounds towards zero. TensorFlow raises for a divisor of zero.
    #[inline(always)]
    pub fn divide<T: Integer>(x: T, y: T) -> Option<T> {
        x.checked_div(&y)
    }

    #[inline(always)]
    pub fn floor_divide<T: Integer>(x: T, y: T) -> Option<T> {
        let quotient = divide(x, y)?;
        let was_rounded_up = quotient * y != x && (x < T::zero()) != (y < T::zero());
        Some(if was_rounded_up {
            quotient - T::one()
        } else {
            quotient
        })
    }

    #[inline(always)]
    pub fn floor_modulo<T: Integer>(x: T, y: T) -> Option<T> {
        Some(x.wrapping_sub(&floor_divide(x, y)?.wrapping_mul(&y)))
    }
}
