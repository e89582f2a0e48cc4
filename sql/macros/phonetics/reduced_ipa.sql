-- version: 1
-- The sound that a vowel's label stands for where it is marked unstressed, as in `AH0` and `ER0`; NULL if the same.
create or replace macro reduced_ipa(ipa) as case ipa when 'ʌ' then 'ə' when 'ɝ' then 'ɚ' end
