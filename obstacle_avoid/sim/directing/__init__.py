"""Phase 1, for all actors together: entrances, stops, queues, marks and exits. Its result is an Order for each."""
