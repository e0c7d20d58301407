"""Play panels. Each holds no rules: it calls the student's code, and draws what comes back."""
