-- version: 1
-- The value of a polynomial, given the coefficients of its rising powers, by Horner's rule.
create or replace macro polynomial_at(coefficients, time) as
list_reduce(list_reverse(coefficients), lambda total, coefficient: total * time + coefficient)
