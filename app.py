from pages.common.navigation import navigation

navigation().run()
