sources += files('answers.c', 'check.c')
