"""What the command tells a user to do by hand."""

import shutil
import unittest

from fixture import SwapCase, write


class Advice(SwapCase):
    def test_it_prints_lines_for_the_builds_that_compile_the_scheduler(self) -> None:
        self.assertIn("Compile CCScheduler.cpp with", self.swap())
        engine = self.game / "cocos2d"
        write(engine / "cocos" / "CMakeLists.txt", "# add_library(no)\nadd_library(inner ${ALL})")
        write(engine / "external" / "Android.mk", "TaskScheduler.cpp")
        for name in "cocos/base/CMakeLists.txt", "a.xcodeproj/project.pbxproj", "a.vcxproj":
            write(engine / name, "base/CCScheduler.cpp in Sources")
        output = self.swap()
        for line in "target_link_libraries(inner ccsched::ccsched)", "Xcode:", "Visual Studio:":
            self.assertIn(line, output)
        self.assertIn(f'add_subdirectory("{self.top}/ccsched" ccsched)', output)
        self.assertNotIn("Android.mk:", output)

    def test_an_installed_copy_points_at_its_own_prefix(self) -> None:
        prefix = self.top / "it's $mine"
        self.dropins = shutil.copytree(self.dropins, prefix / "share" / "ccsched" / "dropin")
        for name in "proj.linux/Makefile", "Android.mk":
            write(self.game / "cocos2d" / name, "CCScheduler.o")
        write(self.game / "cocos2d" / "CMakeLists.txt", "add_library(a CCScheduler.cpp)")
        output = self.swap()
        self.assertIn(f'find_package(ccsched REQUIRED PATHS "{self.top}/it\'s \\$mine")', output)
        self.assertIn(f"INCLUDES += -I'{self.top}/it'\\''s $$mine/include'", output)
        self.assertIn("LOCAL_STATIC_LIBRARIES += ccsched_static", output)

    def test_each_project_gets_one_block_and_ccsched_itself_none(self) -> None:
        shutil.copytree(self.top / "ccsched", self.engine / "external" / "ccsched")
        for folder in "cocos", "cocos/base", "external/ccsched":
            text = "set(A" if folder == "cocos/base" else "add_library(a"
            write(self.engine / folder / "CMakeLists.txt", text + " CCScheduler.cpp)")
        write(self.engine / "8_1.Shared.vcxitems", "CCScheduler.cpp")
        write(self.engine / "a.vcxproj", "<ConfigurationType>StaticLibrary CCScheduler.cpp")
        write(self.engine / "libs.xcodeproj/project.pbxproj", "CCScheduler.cpp in Sources")
        write(self.engine / "tests.xcodeproj/project.pbxproj", "path = CCScheduler.cpp;")
        write(
            self.game / "proj.ios_mac/Game.xcodeproj/project.pbxproj",
            'isa = PBXNativeTarget; name = "Game iOS"; productName = x;'
            'productType = "com.apple.product-type.application"; };',
        )
        output = self.swap()
        self.assertEqual([output.count(f"\n{kind}:") for kind in ("CMake", "Xcode")], [1, 1])
        self.assertRegex(output, "in the targets Game iOS of .*Game.xcodeproj, Link Binary")
        self.assertIn("in the game's project, Additional Dependencies: ccsched.lib;", output)
        self.assertRegex(output, "vcxitems is for .*Windows 8.1.*\n.*needs the stock scheduler")

    def test_it_names_each_level_and_processor_that_is_too_old(self) -> None:
        for name, text in (
            (
                "proj.android/jni/Application.mk",
                "APP_PLATFORM := android-9\nAPP_ABI := armeabi x86",
            ),
            ("proj.android/gradle.properties", "#PROP_APP_ABI=mips\nPROP_MIN_SDK_VERSION=21"),
            ("proj.android/app/build.gradle", "minSdkVersion 14\nabiFilters 'armeabi-v7a'"),
            ("proj.android/AndroidManifest.xml", '<uses-sdk android:minSdkVersion="10"/>'),
            ("vendor/AndroidManifest.xml", '<uses-sdk android:minSdkVersion="7"/>'),
            (
                "proj.ios_mac/a.xcodeproj/project.pbxproj",
                "IPHONEOS_DEPLOYMENT_TARGET = 9.3; MACOSX_DEPLOYMENT_TARGET = 10.9;"
                'MACOSX_DEPLOYMENT_TARGET = 10.13; VALID_ARCHS = "arm64 armv7";',
            ),
        ):
            write(self.game / name, text)
        lines = self.swap().split("must be raised")[1].splitlines()[1:]
        self.assertEqual(
            [line.split(": ")[1] for line in lines],
            [
                "minSdkVersion is 10, and ccsched needs Android API level 21.",
                "minSdkVersion is 14, and ccsched needs Android API level 21.",
                "APP_ABI has armeabi, for which ccsched has no library.",
                "APP_PLATFORM is 9, and ccsched needs Android API level 21.",
                "IPHONEOS_DEPLOYMENT_TARGET is 9.3, and ccsched needs iOS 10.",
                "MACOSX_DEPLOYMENT_TARGET is 10.9, and ccsched needs macOS 10.12.",
                "VALID_ARCHS has armv7, for which ccsched has no library.",
            ],
        )


if __name__ == "__main__":
    unittest.main()
