"""Names that are everyday English words too. `scrub` leaves these where they have no capital."""

_WORDS = """
abbey ace amber angel april archer art ash august autumn baker ball banks barber bass battle beach bean bell
berry best bill bin bird bishop black block blue bob bond booth branch bridges bright brook brooks brown
buck bud burns bush butler can candy cannon carol carpenter case cash chance charity chase cherry chin chip
christian chuck church clay cliff close cook cotton crane cross crystal curry daisy dale dawn day dean del
den der destiny diamond dick don dot drew duke dung earl early english eve faith farmer fields fisher
flowers ford forest foster fox frank free french frost gates gay gene german glass golden good grace grant
graves gray green grey guy hall ham hang hardy harmony hay hazel head heath heather her hill holder holly
hood hope house hung hunt hunter iris ivy jack jade jay joy judge june justice key king knight lake lamb
lance lane law lily link little long love low major man march mark marsh mason max may mercy miles miller
mills min moon moss nick noble norm north page palm park parks pat patience pearl penny person ping pool
pope porter post powers price prince ray read reed rice rich rivers rob robin rock rod rose ruby rush sage
sally sands sandy self sharp shepherd shields short sing singer sky small smart snow son song soon sparks
spring star steel sterling stone storm street strong sue summer sun swift tan temple than the thin ting
victor van von wade walker wall walls ward waters weeks wells west white will win winter wise wolf wood
woods worth young
"""
COMMON_WORDS = frozenset(_WORDS.split())
