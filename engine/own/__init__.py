"""Play with a user's own match model, strengths or metric."""
