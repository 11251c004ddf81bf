subdir('src')
subdir('claret')
