-- version: 1
-- key: phone
-- One row for each symbol that can be a side of a transition, with the class that the study's tables put it in.
-- broad_class: The phone's broad class, `pause`, or `unknown` for a phone that the phone set lacks.
select phone, coalesce(broad_class, 'unknown') as broad_class
from stored_phone_classes
union all
select 'sil' as phone, 'pause' as broad_class
