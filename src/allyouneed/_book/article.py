"""An invented piece of local news, to summarise."""

ARTICLE = (
    "The village of Ashby Fen has drinking water again, three weeks after a "
    "flood destroyed its only pump. Engineers finished a new well on Tuesday, "
    "and the taps began to run that evening. Since the flood, the 900 "
    "residents had queued each morning at a tanker outside the school. The "
    "new well is 60 metres deep and stands on higher ground, where the river "
    "cannot reach it. It cost 400,000 pounds, of which the county paid half. "
    'The rest was raised by the villagers. "I never knew how much I love '
    'drinking water," said the baker, Mara Quill, who had to close her shop. '
    "She plans to open it again on Saturday. The old pump house will become "
    "a museum."
)
