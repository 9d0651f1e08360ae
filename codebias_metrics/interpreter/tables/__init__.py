"""Operations on tables, whichever library spells them."""
