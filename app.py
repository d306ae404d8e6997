from pages.common.navigation import navigation
from pages.common.visit import visit

with visit():
    navigation().run()
