tool_sources += files('options.c', 'packages.c', 'profile.c', 'progress.c', 'report.c', 'signals.c')
