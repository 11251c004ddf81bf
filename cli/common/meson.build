tool_sources += files('options.c', 'profile.c', 'progress.c', 'report.c', 'signals.c')
