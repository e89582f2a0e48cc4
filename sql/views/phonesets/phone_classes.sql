-- version: 1
-- key: phone
-- One row for each distinct speech phone, with what the phone set says of it.
-- broad_class: Such as `vowel`, `diphthong`, `stop` or `nasal`; NULL for a phone that the set lacks.
-- ipa: The phone in IPA.
-- features: The articulatory features that it has: `list_contains(features, 'labial')`.
-- is_vowel: Whether it is a vowel or a diphthong.
-- is_sonorant: Whether it is a vowel, nasal, approximant or trill.
-- is_voiced: Whether it is voiced.
-- phone_set: The set's name, the user's file, or `none`.
with counts as (
    select phone, count(*) as n_tokens
    from stored_phones
    where kind = 'speech'
    group by all
)

select
    phone,
    broad_class,
    ipa,
    features,
    case when broad_class is null then null else list_contains(features, 'vowel') end as is_vowel,
    case when broad_class is null then null else list_contains(features, 'sonorant') end as is_sonorant,
    case when broad_class is null then null else list_contains(features, 'voiced') end as is_voiced,
    phone_set,
    n_tokens
from stored_phone_classes
inner join counts using (phone)
