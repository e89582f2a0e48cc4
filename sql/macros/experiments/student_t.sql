-- version: 1
-- The 97.5% point of Student's t, within 0.3%: exact up to 4 degrees of freedom, then Fisher's expansion.
create or replace macro student_t(freedom) as
case
    when freedom < 1 then null
    when freedom <= 4 then [12.706, 4.303, 3.182, 2.776][freedom::integer]
    else 1.959964 + 2.372272 / freedom + 2.822499 / freedom ** 2 + 2.555849 / freedom ** 3
end
