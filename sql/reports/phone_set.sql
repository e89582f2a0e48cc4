-- Each phone's broad class and features. Those that the phone set lacks come first.
select phone, coalesce(broad_class, 'unknown') as broad_class, ipa, n_tokens, array_to_string(features, ' ') as features
from phone_classes
order by phone_classes.broad_class nulls first, phone
