"""The words of a query that carry meaning."""

from .similarity import stems

# English words that say nothing about a topic: function words, then very general words.
_STOP_WORDS = """
    a an the this that these those some any each every all both no not other another such same
    i me my we us our you your he him his she her it its they them their there here one ones
    what which who whom whose when where why how whether if than then so as because while
    am is are was were be been being do does did done doing have has had having
    can could may might must shall should will would cannot s t d m ll re ve don doesn didn isn
    and or but nor of to in on at by for from with without about into onto over under between
    up down out off after before during through near around against per vs versus
    very too also just only still again ever never always often much many more most less few
    good better best bad worst big small long high low new old first last top easy cheap free
    get make made making go going take use used using need want know find tell give keep put
    see look work mean happen cause help start stop change become try like buy learn fix remove
    way thing time type kind cost price tip idea difference beginner please now today
"""
STOP_WORDS = frozenset(stems(_STOP_WORDS))


def keywords(text: str) -> set[str]:
    return {*stems(text)} - STOP_WORDS
