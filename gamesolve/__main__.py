from gamesolve.cli import main

raise SystemExit(main())
