-- version: 1
-- The value at a share of the way from the nearer frame to the farther. An undefined farther frame is left out.
create or replace macro interpolated(near, far, share) as near + coalesce(share * (far - near), 0)
