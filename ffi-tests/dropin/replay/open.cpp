#include "open.hpp"

std::unique_ptr<replay::Backend> replay::open_backend(const Settings &settings,
                                                      Listener &listener) {
    if (settings.vector != 0) throw Error("the engine's classes choose their own vector path");
    switch (settings.profile) {
    case Profile::cocos2: return cocos2_game::open(listener);
    case Profile::cocos3_0: return cocos3_0_game::open(listener);
    case Profile::cocos3_2: return cocos3_2_game::open(listener);
    case Profile::cocos3_8: return cocos3_8_game::open(listener);
    case Profile::cocos3_15: return cocos3_15_game::open(listener);
    case Profile::cocos3: return cocos3_game::open(listener);
    case Profile::axmol: return axmol_game::open(listener);
    }
    throw Error("the engine has no native profile");
}
