"""The files of OpenAI's, Anthropic's and Gemini's batch APIs."""
