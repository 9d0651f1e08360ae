"""Other people's text, made safe to print."""


def printable(text: str) -> str:
    """Without the characters that steer a terminal or turn the direction of writing."""
    return "".join(character if character.isprintable() else "?" for character in text)
